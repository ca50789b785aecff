// How a plugin runs `termspan hook`.
import { spawn } from 'node:child_process';
import { text as textOf } from 'node:stream/consumers';
import { asObject, asString, type JsonObject, parseObject } from '../../base/json';
import type { Command } from '../../system/run';

/** The hook of a prompt ends by itself after 4 s. */
const maxHoldMs = 5_000;

/** Makes `termspan hook` out of the server's command, which is `termspan mcp` and its flags. */
export function hookOf({ command, args }: Command, ...more: string[]): Command {
  return { command, args: [...args.slice(0, args.lastIndexOf('mcp')), 'hook', ...more] };
}

export function outputOf(
  { command, args }: Command,
  input: JsonObject,
  signal: AbortSignal,
): Promise<string> {
  const child = spawn(command, args, { stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true, signal });
  child.on('error', () => child.stdout.destroy());
  child.stdin.on('error', () => undefined).end(JSON.stringify(input));
  return textOf(child.stdout);
}

/**
 * Runs the prompt's hook, so that the turn waits until its checkpoint is taken. Gives what the model is to be told with
 * the prompt, if anything. It never rejects.
 */
export async function holdTurn(server: Command, agent: string, prompt: string): Promise<string | undefined> {
  try {
    const input = { hook_event_name: 'UserPromptSubmit', prompt };
    const output = await outputOf(hookOf(server, agent), input, AbortSignal.timeout(maxHoldMs));
    return asString(asObject(parseObject(output)?.hookSpecificOutput).additionalContext);
  } catch {
    return undefined;
  }
}
