import { asString, type JsonObject } from '../base/json';
import { commandLine } from '../system/shells';
import type { Installation, JsonEdit } from './adapter';
import type { Facts } from './report';

// Claude Code's format for hooks, which Codex, Gemini CLI and Qwen Code have taken over.

/** `events` gives each event's matcher, or '' for all. `more` holds further fields of each hook. */
export function hookEntries(
  events: Record<string, string>,
  command: string,
  more: JsonObject = {},
): Record<string, [JsonObject]> {
  const hooks = [{ type: 'command', command, ...more }];
  return Object.fromEntries(
    Object.entries(events).map(([event, matcher]) => [event, [matcher ? { matcher, hooks } : { hooks }]]),
  );
}

/** The edits that add the result of `hookEntries` to a JSON file, after the user's own hooks. */
export function hookEdits(file: string, entries: Record<string, [JsonObject]>): JsonEdit[] {
  return Object.entries(entries).map(([event, [value]]) => ({
    kind: 'json',
    file,
    path: ['hooks', event],
    value,
    inList: true,
  }));
}

export function isOnWindows({ script }: Installation): boolean {
  return script.endsWith('.cmd');
}

/** A line for sh, or on Windows for PowerShell, that succeeds even if the launcher is gone. */
export function hookCommand(installation: Installation, agent: string): string {
  const shell = isOnWindows(installation) ? 'powershell' : 'sh';
  return `${commandLine(shell, [installation.script, 'hook', agent])}; exit 0`;
}

/** What a prompt's hook prints so that the model gets `additionalContext` with the prompt. */
export function contextOutput(input: JsonObject, additionalContext: string): JsonObject {
  return { hookSpecificOutput: { hookEventName: input.hook_event_name, additionalContext } };
}

/** The facts that the input of every hook holds. */
export function commonFacts(input: JsonObject): Facts {
  return {
    conversation: asString(input.session_id),
    transcript: asString(input.transcript_path),
    cwd: asString(input.cwd),
  };
}
