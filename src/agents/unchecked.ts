import type { Adapter } from './adapter';
import { builtInAgents } from './registry';

const uncheckedFlag =
  /^(--dangerously-|--yolo$|-y$|--yes(-always)?$|--(full-)?auto$|--allow-all|--assisted-approval)|(^|=)(yolo|bypassPermissions|never|danger-full-access)$/;

/** An argument or a variable of its launch that turns an agent's permission checks off. */
export function uncheckedOption({ launch: { args, env = {} } }: Adapter): string | undefined {
  // An agent of the user's own may be any of the built-in ones under another name.
  const variables = builtInAgents.flatMap(({ launch }) => launch.uncheckedVariables ?? []);
  return (
    [...(args.always ?? []), ...args.prompt].find((word) => uncheckedFlag.test(word)) ??
    variables.find((name) => name in env)
  );
}
