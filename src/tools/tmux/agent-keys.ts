import { findPane, type Target } from '../../tmux/targets';
import type { Keystrokes } from '../ports/terminals';
import type { ToolQuestion } from '../tool';
import { type PaneProcess, paneKey, rememberForPane, type TmuxContext } from './define';

/**
 * The question that the user must answer before these inputs are typed into panes that run agents. There is
 * none outside the editor, which alone knows of agents and can ask.
 */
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

/**
 * Finds a pane's process. The answer is cached, because asking tmux would double the time that sending a key
 * takes. A cached process is still the pane's for as long as it has a tty.
 */
async function paneProcess(id: string, { tmux, setup }: TmuxContext): Promise<PaneProcess> {
  const key = paneKey(tmux, id);
  const known = setup.paneProcesses.get(key);
  const now = known && (await setup.processes.get(known.pid));
  if (known && now?.tty && now.start === known.start) return known;
  const { socket_path: socket, pane_pid } = await tmux.show(id, ['socket_path', 'pane_pid']);
  const pid = Number(pane_pid);
  const found = { socket, id, pid, start: (await setup.processes.get(pid))?.start };
  rememberForPane(setup.paneProcesses, key, found);
  return found;
}
