import * as z from 'zod';
import { captureLoop } from '../../tmux/capture-loop';
import { linesOf } from '../../tmux/history';
import { compile, matchingBudget } from '../../tmux/matcher';
import { pick, placeFields, placeInfo } from '../../tmux/objects';
import { recordFormatOf, randomWord } from '../../tmux/records';
import { paneScope } from '../../tmux/targets';
import { outputOf, type Tmux } from '../../tmux/tmux';
import { lineNumber, matchCase, pattern, regex, sessionTarget } from './arguments';
import { defineTmuxTool } from './define';
import * as results from './results';
import { flag } from './spawning';

/** tmux takes at most 1,000 arguments in one chain. */
const chainArguments = 990;
const homeFields = ['window_id', 'window_name', 'session_id', 'session_name'] as const;

/** Lists the panes, and in the same spawn has tmux loop over them to capture their screens. */
async function listWithScreens(tmux: Tmux): Promise<{ panes: string[]; screens: Map<string, string[]> }> {
  const records = recordFormatOf(['pane_id']);
  const mark = randomWord();
  const ran = await tmux.attempt([
    ['list-panes', '-a', '-F', records.format],
    ['run-shell', '-C', captureLoop(mark)],
  ]);
  const panes = records.parse(ran.stdout).map(({ pane_id }) => pane_id);
  const parts = records.rest(ran.stdout).split(new RegExp(`${mark}(\\d+)\n`));
  const screens = parts.flatMap((text, at): [string, string[]][] =>
    at % 2 === 0 && parts[at + 1] ? [[`%${parts[at + 1]}`, linesOf(text)]] : [],
  );
  return { panes, screens: new Map(screens) };
}

/**
 * Yields the text of each pane that the `list` command covers. All the screens of a server come from
 * `listWithScreens` in one spawn. Any other pane or range is captured by the pane's id.
 */
async function* textsOf(
  tmux: Tmux,
  list: string[],
  range: string[],
): AsyncGenerator<[pane: string, lines: string[]][]> {
  const quick = list.includes('-a') && range.length === 0 ? await listWithScreens(tmux) : undefined;
  const panes = quick?.panes.length
    ? quick.panes
    : (await tmux.list(list, ['pane_id'])).map(({ pane_id }) => pane_id);
  yield [...(quick?.screens ?? [])];
  yield* captureAll(
    tmux,
    [...new Set(panes)].filter((pane) => !quick?.screens.has(pane)),
    range,
  );
}

/**
 * Captures many panes in few spawns. A chain stops at a pane that has vanished, so the next chain starts
 * after that pane.
 */
async function* captureAll(
  tmux: Tmux,
  panes: string[],
  range: string[],
): AsyncGenerator<[pane: string, lines: string[]][]> {
  const mark = randomWord();
  for (let left = panes; left.length > 0;) {
    // Each pane takes eight arguments besides the range, counting the two ";".
    const some = left.slice(0, Math.floor(chainArguments / (8 + range.length)));
    const ran = await tmux.attempt(
      some.flatMap((pane) => [
        ['capture-pane', '-pJt', pane, ...range],
        ['display-message', '-p', mark],
      ]),
    );
    const vanished = ran.status !== 0 && ran.stderr.startsWith("can't find pane");
    const captures = (vanished ? ran.stdout : outputOf(ran)).split(`${mark}\n`).slice(0, -1);
    yield captures.map((text, at) => [some[at] ?? '', linesOf(text)]);
    left = left.slice(vanished ? captures.length + 1 : some.length);
  }
}

export const searchPanes = defineTmuxTool({
  name: 'search_panes',
  toolset: 'inspect',
  description: 'tmux: find the panes whose text matches, line by line.',
  input: {
    pattern: pattern.describe('What to look for'),
    regex,
    ...sessionTarget,
    match_case: matchCase,
    content_start: lineNumber('First line; negative reaches into history'),
    content_end: lineNumber('Last line'),
    max_matched_lines_per_pane: z.int().min(1).default(50).describe('Counted from the end'),
    limit: z.int().min(0).nullable().default(500).describe('Most panes to return'),
    offset: z.int().min(0).default(0).describe('Matching panes to skip'),
  },
  output: {
    matches: z.array(
      z.object({ ...results.place, ...results.texts(...homeFields), matched_lines: results.lines }),
    ),
    truncated: z.boolean(),
    truncated_panes: results.lines,
    ...results.counts('total_panes_matched', 'offset'),
    limit: z.int().nullable(),
  },
  async run(args, { tmux, setup, caller }) {
    const { limit, offset, max_matched_lines_per_pane: maxLines } = args;
    const wanted = compile(args.pattern, { regex: args.regex, matchCase: args.match_case });
    const list = ['list-panes', ...(await paneScope(tmux, args))];

    const range: string[] = [...flag('-S', args.content_start), ...flag('-E', args.content_end)];
    const budget = matchingBudget();
    const found = new Map<string, string[]>();
    for await (const captures of textsOf(tmux, list, range)) {
      const lines = captures.flatMap(([, text]) => text);
      const owners = captures.flatMap(([pane, text]) => text.map(() => pane));
      for (const at of (await setup.matcher.match([wanted], lines, budget)).keys()) {
        const pane = owners[at] ?? '';
        if (!found.has(pane)) found.set(pane, []);
        found.get(pane)?.push(lines[at] ?? '');
      }
    }
    const ids = [...found.keys()].sort((a, b) => Number(a.slice(1)) - Number(b.slice(1)));
    const page = ids.slice(offset, offset + (limit ?? ids.length));
    // Describing a pane is the costly part, so only those that are returned get it.
    const only = page.length <= 500 ? ['-f', `#{m/r:^(${page.join('|')})$,#{pane_id}}`] : [];
    const described =
      page.length > 0 ? await tmux.list([...list, ...only], [...placeFields, ...homeFields]) : [];
    const matches = page.flatMap((pane) => {
      const values = described.find(({ pane_id }) => pane_id === pane);
      return values
        ? {
            ...placeInfo(values, caller.pane),
            ...pick(values, homeFields, String),
            matched_lines: found.get(pane)?.slice(-maxLines),
          }
        : [];
    });
    const skipped = ids.slice(offset + page.length);
    const truncated = skipped.length > 0 || page.some((pane) => (found.get(pane)?.length ?? 0) > maxLines);
    return { matches, truncated, truncated_panes: skipped, total_panes_matched: ids.length, offset, limit };
  },
});
