import { findPane, type Target } from '../../tmux/targets';
import type { Keystrokes } from '../ports/terminals';
import type { ToolQuestion } from '../tool';
import { type PaneProcess, paneKey, rememberedPanes, type TmuxContext } from './define';

/** What the user has to agree to before these are typed, in order. Only the editor knows of agents, and can ask. */
export async function agentQuestion(
  inputs: (Keystrokes & { target: Target })[],
  context: TmuxContext,
): Promise<ToolQuestion | undefined> {
  const { tmux, setup } = context;
  if (!setup.questionForPane) return undefined;
  const byPane = new Map<string, Keystrokes[]>();
  for (const { target, ...input } of inputs) {
    // A target that is missing is left for the tool to report.
    const id = await findPane(tmux, target, 'change').catch(() => undefined);
    if (id) byPane.set(id, [...(byPane.get(id) ?? []), input]);
  }
  const questions: ToolQuestion[] = [];
  for (const [id, own] of byPane) {
    const series = own.map(({ text, key }) => [text, key && `<${key}>`].filter(Boolean).join(' ')).join('\n');
    const input = own.length > 1 ? { text: series } : (own[0] ?? {});
    const question = await setup.questionForPane(await paneProcess(id, context), input, own.length > 1);
    if (question) questions.push(question);
  }
  const all = (field: 'wish' | 'detail' | 'subject', between: string): string =>
    questions.map((question) => question[field]).join(between);
  const [first] = questions;
  return (
    first && {
      ...first,
      wish: all('wish', ', and to '),
      detail: all('detail', '\n'),
      subject: all('subject', ''),
    }
  );
}

/** Asking tmux would double the time of a key. A pane keeps its process for as long as that has its tty. */
async function paneProcess(id: string, { tmux, setup }: TmuxContext): Promise<PaneProcess> {
  const key = paneKey(tmux, id);
  const known = setup.paneProcesses.get(key);
  const now = known && (await setup.processes.get(known.pid));
  if (known && now?.tty && now.start === known.start) return known;
  const { socket_path: socket, pane_pid } = await tmux.show(id, ['socket_path', 'pane_pid']);
  const pid = Number(pane_pid);
  const found = { socket, id, pid, start: (await setup.processes.get(pid))?.start };
  if (setup.paneProcesses.size >= rememberedPanes) setup.paneProcesses.clear();
  setup.paneProcesses.set(key, found);
  return found;
}
