// Recognises the arguments, variables and input that would get round an agent's permission checks.
import type { Adapter } from './adapter';
import { builtInAgents } from './registry';

const uncheckedFlag =
  /^(--(allow-)?dangerously-|--allow-all|--assisted-approval|--(yolo|yes|yes-always|auto|full-auto|autopilot|auto-approve)(=|$)|-[a-z]{0,2}y[a-z]{0,2}(=|$)|-a=?never$)/i;
/** Such a value may be a whole argument, follow a flag in a command line, or be part of a setting in TOML or JSON. */
const uncheckedValue =
  /(?<=^|[=:]\s*|(?:^|\s)-[\w-]+\s+)["']?(yolo|bypassPermissions|danger-full-access|never(?![ ]+[a-z]))(?=$|["',}\s])/i;
/**
 * After these options, "never" is their value even if more words follow, which elsewhere would make it part of a
 * sentence.
 */
const neverAsks = /(^|\s)(-a|--ask-for-approval|approval_policy)[\s="']+never\b/;

/** The argument or the variable in an agent's definition that turns its permission checks off, if there is one. */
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
