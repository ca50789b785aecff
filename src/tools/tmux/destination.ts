import { findPane, type Target } from '../../tmux/targets';
import { quoted } from '../confirm/legible';
import type { Destination } from '../tool';
import type { TmuxContext } from './define';

const fields = ['pid', 'pane_pid', 'pane_current_command', 'session_name'] as const;
const maxNamed = 3;

/**
 * The pane that a tool would act on. A session or a window stands for its active pane, which may have changed
 * by the time the user answers.
 */
export async function paneDestination(target: Target, { tmux }: TmuxContext): Promise<Destination> {
  const id = await findPane(tmux, target, 'change');
  const pane = await tmux.show(id, fields);
  return {
    label: `the tmux pane ${id}, running ${quoted(pane.pane_current_command, 40)}, in the session ${quoted(pane.session_name, 40)}`,
    identity: JSON.stringify([id, ...fields.map((field) => pane[field])]),
  };
}

/** The panes that a batch would act on. A missing target is left for the batch itself to report. */
export async function panesDestination(targets: Target[], context: TmuxContext): Promise<Destination> {
  const found: (Destination | undefined)[] = [];
  for (const target of targets) found.push(await paneDestination(target, context).catch(() => undefined));
  const labels = [...new Set(found.flatMap((pane) => pane?.label ?? []))];
  const unnamed = labels.length > maxNamed ? `; and ${labels.length - maxNamed} more` : '';
  return {
    label: labels.length > 0 ? `${labels.slice(0, maxNamed).join('; ')}${unnamed}` : 'tmux',
    identity: JSON.stringify(found.map((pane) => pane?.identity)),
  };
}
