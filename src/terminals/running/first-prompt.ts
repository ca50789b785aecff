// Waits for a new terminal's shell to show its first prompt, or finds out why it will not.
import { until } from '../../base/until';
import { isWindows } from '../../system/platform';
import { foregroundOf } from '../../system/processes/foreground';
import type { HostTerminal } from '../host';
import type { Recorder } from '../recording/recorder';
import type { Terminals, Tracked } from '../terminals';
import type { Prompt, TerminalActivity } from './activity';
import { interpreterFor } from './direct-shell';
import { InputWatch } from './input-watch';

/** How long a busy editor may take to start a terminal's process. */
const processMs = 30_000;
/** How long a new terminal may then take to show a prompt. */
export const promptMs = 14_000;
/** The limit that applies instead while the user is shown the terminal, and may be answering a question there. */
const attendedPromptMs = 300_000;
/** A start-up file that has waited for a key for this long is asking a question. */
const questionMs = 2_000;
/** How long the Python extension gets to type its activation command, and how long to pause after that. */
const activationMs = 3_000;
const settleMs = 300;
/** How long Windows PowerShell 5.1 gets to report a prompt. Its default policy keeps shell integration from loading. */
const windowsPowerShellMs = 4_000;

export interface NoPrompt {
  why: string;
  /** The shell is a PowerShell that gives no sign of being ready. Its profile may well be sound. */
  isUndetectable?: boolean;
}

export interface FallbackOffer {
  /** Tells the user that there is no prompt yet. Resolves to true if they would rather skip their start-up file. */
  offerFallback(why: string): Promise<boolean>;
}

/** Waits until the terminal's process is known. It throws if none starts, or if Termspan cannot use the terminal. */
export async function whenTracked(
  terminals: Terminals,
  terminal: HostTerminal,
  signal: AbortSignal,
): Promise<Tracked> {
  await until(
    () => terminals.of(terminal) ?? terminal.exitStatus ?? signal.aborted,
    processMs,
    10,
    terminals.clock,
  );
  signal.throwIfAborted();
  const tracked = terminals.of(terminal);
  if (!tracked && !terminal.exitStatus)
    throw new Error('The editor did not start a terminal in 30 seconds, so nothing was run. Try again.');
  if (!tracked) throw new Error("The terminal's shell did not start. Check the default terminal profile.");
  if (tracked.refusal) throw new Error(tracked.refusal);
  return tracked;
}

/** With an `attendant`, the user is watching, and decides whether to go on waiting for a prompt that is late. */
export async function firstPrompt(
  { terminals, activity, recorder }: { terminals: Terminals; activity: TerminalActivity; recorder: Recorder },
  terminal: HostTerminal,
  { signal, attendant }: { signal: AbortSignal; attendant?: FallbackOffer },
): Promise<(Prompt & { tracked: Tracked }) | NoPrompt> {
  const { host, clock } = terminals;
  let fallback: { isChosen: boolean } | undefined;
  const input = new InputWatch(await whenTracked(terminals, terminal, signal), terminals);
  const began = clock.now();
  let askingSince = Infinity;
  let awaitsActivation = host.typesIntoNewTerminals();
  for (let pause = 20; ; pause = Math.min(pause + 10, 200)) {
    // The process is looked up each time, because VS Code 1.139 replaces a shell that ends just after its start.
    const tracked = await whenTracked(terminals, terminal, signal);
    const prompt = await activity.promptOf(tracked);
    if ('shell' in prompt) {
      if (!awaitsActivation) return { ...prompt, tracked };
      awaitsActivation = false;
      await until(() => recorder.of(tracked).current ?? signal.aborted, activationMs, 10, clock);
      await clock.sleep(settleMs);
      continue;
    }
    const obstacle = await obstacleToPrompt(terminals, tracked);
    if (obstacle) return obstacle;
    askingSince = (await input.check(0, () => '')) ? Math.min(askingSince, clock.now()) : Infinity;
    const isAsking = clock.now() - askingSince > questionMs;
    if (isAsking || fallback || clock.now() - began >= promptMs) {
      const why = isAsking ? 'its start-up file asks for input' : prompt.why;
      if (!attendant) return { why };
      fallback ??= offerWithoutWaiting(attendant, why);
      if (fallback.isChosen) return { why };
      if (clock.now() - began >= attendedPromptMs)
        throw new Error(`Nothing was started, since the terminal showed no prompt in five minutes: ${why}.`);
    }
    await clock.sleep(pause);
  }
}

/**
 * A reason why waiting longer cannot help: the start-up file has handed the terminal to a multiplexer or to an
 * unsupported shell, or the shell is a PowerShell whose prompt cannot be detected.
 */
async function obstacleToPrompt(
  { processes, probe, clock }: Terminals,
  { pid, since }: Tracked,
): Promise<NoPrompt | undefined> {
  const { process: program, shell, shellProcess } = await foregroundOf(processes, pid);
  const children = shellProcess ? await processes.children(shellProcess.pid).catch(() => []) : [];
  const takeover = [program ?? [], children]
    .flat()
    .find(({ name }) => /^(tmux|screen|zellij)\b/.test(name) || interpreterFor(name));
  // A start-up file often just asks tmux for its sessions. Only a program that has put the tty in raw mode counts.
  if (takeover?.tty && (await probe.modes(takeover.tty))?.byLines === false)
    return { why: `it started ${takeover.name.replace(/\W.*/, '')}` };
  const hasIntegration = shellProcess?.argv.some((arg) => arg.includes('shellIntegration.ps1'));
  const isBlocked =
    /^powershell/i.test(shellProcess?.name ?? '') && clock.now() - since > windowsPowerShellMs;
  if (shell !== 'powershell' || !shellProcess || (hasIntegration && !isBlocked)) return undefined;
  const isUndetectable = isWindows || !(await probe.threadNames(shellProcess.pid));
  return isUndetectable ? { why: 'it has no shell integration', isUndetectable } : undefined;
}

/** The user's answer is put into the result when it comes. It is not awaited, since the prompt may well come first. */
function offerWithoutWaiting(attendant: FallbackOffer, why: string): { isChosen: boolean } {
  const fallback = { isChosen: false };
  void attendant.offerFallback(why).then((isChosen) => {
    fallback.isChosen = isChosen;
  });
  return fallback;
}
