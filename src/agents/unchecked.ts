import type { Adapter } from './adapter';
import { builtInAgents } from './registry';

const uncheckedFlag =
  /^(--(allow-)?dangerously-|--allow-all|--assisted-approval|--(yolo|yes|yes-always|auto|full-auto|autopilot|auto-approve)(=|$)|-[a-z]{0,2}y[a-z]{0,2}(=|$)|-a=?never$)/i;
/** It may be an argument, follow a flag in a command line, or stand in a setting that is given as TOML or JSON. */
const uncheckedValue =
  /(?<=^|[=:]\s*|(?:^|\s)-[\w-]+\s+)["']?(yolo|bypassPermissions|danger-full-access|never(?![ ]+[a-z]))(?=$|["',}\s])/i;
/** After these, "never" is no word of a sentence, whatever follows it. */
const neverAsks = /(^|\s)(-a|--ask-for-approval|approval_policy)[\s="']+never\b/;

/** An argument or a variable of its launch that turns an agent's permission checks off. */
export function uncheckedOption({ launch: { args, env = {} } }: Adapter): string | undefined {
  const all = [...(args.always ?? []), ...(args.model ?? []), ...args.prompt];
  return uncheckedArgument(all) ?? uncheckedVariables().find((name) => name in env);
}

export function uncheckedArgument(args: string[]): string | undefined {
  // An argument may be a whole command line, as after "sh -c".
  const words = args.flatMap((arg) => arg.split(/\s+/));
  return (
    words.find((word) => uncheckedFlag.test(word.replace(/^["']|["']$/g, ''))) ??
    args.find((arg) => uncheckedValue.test(arg) || neverAsks.test(arg))
  );
}

/** An agent of the user's own may be any of the built-in ones under another name. */
function uncheckedVariables(): string[] {
  return builtInAgents.flatMap(({ launch }) => launch.uncheckedVariables ?? []);
}

/** Whether an agent would take this text for a command of its own, such as /permissions, or for one of the shell's. */
export function isOwnCommand(text: string): boolean {
  return /^\s*[!/]/.test(text);
}
