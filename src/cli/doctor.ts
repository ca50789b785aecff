import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { createInterface } from 'node:readline';
import { isRegistered } from '../agents/own-commands';
import { builtInAgents } from '../agents/registry';
import { messageOf } from '../base/errors';
import { printable } from '../base/text';
import { bestClaim, openWindows } from '../wire/find-window';
import { workingDirectory } from '../system/environment';
import { isWindows } from '../system/platform';
import { systemProcesses } from '../system/processes/system';
import type { ProcessTable } from '../system/processes/table';
import { findProgram } from '../system/programs';
import { type Finding, isFinding, pausePrompt } from '../wire/findings';
import { dial, type Link, requestOnce } from '../wire/handshake';
import { limits } from '../wire/limits';
import { runtimeFolder } from '../wire/runtime-folder';
import { assertPrivate } from '../system/private-path';
import { exitCodes } from '../base/failure';
import type { Invocation } from './declaration';

const ok = (link: string, text: string): Finding => ({ level: 'ok', link, text });
const note = (link: string, text: string): Finding => ({ level: 'note', link, text });
const fail = (link: string, text: string): Finding => ({ level: 'fail', link, text });
const openOne =
  'Open a VS Code window with Termspan enabled; if one is open, its Termspan status bar item says why not.';

/** The window's own checks include setting a title, and a busy editor needs time to show it. */
const examineMs = 20_000;

export async function run({ flags }: Invocation): Promise<number> {
  const findings: Finding[] = [];
  for await (const finding of examine(runtimeFolder(), systemProcesses())) {
    const { level, link, text } = finding;
    process.stdout.write(printable(`${level === 'fail' ? 'FAIL' : level.padEnd(4)}  ${link}: ${text}\n`));
    findings.push(finding);
  }
  process.stdout.write(`\n${verdictOf(findings)}\n`);
  if (flags.pause) await waitForEnter();
  return findings.some(({ level }) => level === 'fail') ? exitCodes.failed : exitCodes.ok;
}

async function waitForEnter(): Promise<void> {
  process.stdout.write(`${pausePrompt}\n`);
  const lines = createInterface({ input: process.stdin });
  lines.once('line', () => lines.close());
  await once(lines, 'close');
}

export function verdictOf(findings: Finding[]): string {
  const level = (link: string): string | undefined => findings.find((one) => one.link === link)?.level;
  if (level('Terminal') !== 'ok')
    return 'Termspan does not work in this terminal. The lines marked FAIL say why.';
  if (findings.some((one) => one.level === 'fail'))
    return 'Termspan has found this terminal, but something is broken. The lines marked FAIL say what to do.';
  if (level('Titles') !== 'ok')
    return 'Termspan works in this terminal, but its tab does not take titles in the background. The line on titles says why.';
  const works = 'Termspan works in this terminal, and its tab takes titles at once.';
  return level('Set Up') === 'note' ? `${works} Some agents still need "Termspan: Set Up".` : works;
}

/**
 * Checks each step from the runtime folder to this terminal, and stops at a failure that rules out the next
 * check.
 */
export async function* examine(folder: string, processes: ProcessTable): AsyncGenerator<Finding, void, void> {
  if (!existsSync(folder)) {
    yield fail('Runtime folder', `${folder} does not exist. ${openOne}`);
    return;
  }
  try {
    assertPrivate(folder);
  } catch (error) {
    yield fail('Runtime folder', messageOf(error));
    return;
  }
  yield ok('Runtime folder', folder);
  const windows = openWindows(folder);
  if (windows.length === 0) {
    yield fail('Window', `none is open. ${openOne}`);
    return;
  }
  const links: Link[] = [];
  for (const window of windows) {
    const name = `${window.name} (${window.pid})`;
    try {
      links.push(await dial(window, { purpose: 'control', cwd: workingDirectory() }, limits.helloMs));
      yield ok('Window', `${name} answers`);
    } catch (error) {
      yield fail('Window', `${name} does not answer: ${messageOf(error)}. Reload that window.`);
    }
  }
  if (isWindows) yield note('Socket', 'on Windows the token alone admits a caller; its pid is not verified.');
  const isTableUnreadable = (await processes.ancestry(process.pid).catch(() => [])).length === 0;
  if (isTableUnreadable) {
    yield fail(
      'Process table',
      'it cannot be read, so only tools that need no terminal work. Allow access to it (Linux: /proc).',
    );
  }
  const link = bestClaim(links);
  if (!link) {
    yield fail('Terminal', whyUnclaimed(links));
    return;
  }
  const { findings } = await requestOnce(link, { type: 'doctor' }, examineMs);
  if (Array.isArray(findings)) yield* findings.filter(isFinding);
  yield findProgram('termspan')
    ? ok('Launcher', 'termspan is on PATH')
    : note('Launcher', 'termspan is not on PATH here. Open a new terminal, or add ~/.termspan/bin to PATH.');
  yield* examineAgents();
}

/** Checks that each installed agent would get Termspan's tools if it were started in this terminal. */
async function* examineAgents(): AsyncGenerator<Finding, void, void> {
  for (const agent of builtInAgents) {
    const { variable } = agent.connect?.environment ?? {};
    if (!variable || !findProgram(agent.program)) continue;
    if (/\.termspan[/\\]agents/.test(process.env[variable] ?? ''))
      yield ok(agent.title, 'gets the tools in this terminal');
    else if (await isRegistered(agent, { home: homedir(), env: process.env }))
      yield ok(agent.title, 'has Termspan in its own configuration');
    else
      yield note(
        agent.title,
        `${variable} does not name Termspan here. Open a new terminal, or run "Termspan: Connect Agents".`,
      );
  }
}

function whyUnclaimed(links: Link[]): string {
  if (links.some(({ claim }) => claim)) return 'two windows hold it equally. Detach tmux in one of them.';
  if (links.some(({ standby }) => standby)) {
    return 'this runs under tmux or a shared daemon, in no tab. Attach the session in an integrated terminal, or use "codex --no-daemon".';
  }
  return 'this is not an integrated terminal of an open window. Run agents in one, or give them "termspan mcp --window".';
}
