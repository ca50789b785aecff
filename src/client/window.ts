import { messageOf } from '../base/errors';
import { exitCodes, Failure } from '../base/failure';
import { workingDirectory } from '../system/environment';
import { attachTo, findClaimant } from '../wire/find-window';
import type { Greeting, Link } from '../wire/handshake';
import { identityError } from '../wire/protocol';
import { runtimeFolder } from '../wire/runtime-folder';

/** The window of this terminal, or the one that `--window` names. */
export async function reachWindow(wanted: string | undefined): Promise<Link> {
  const greeting: Greeting = { purpose: 'script', cwd: workingDirectory() };
  try {
    const link =
      wanted === undefined
        ? await findClaimant(runtimeFolder(), greeting)
        : await attachTo(runtimeFolder(), wanted, greeting);
    if (!link) throw new Error(identityError);
    return link;
  } catch (error) {
    throw new Failure(exitCodes.noConnection, messageOf(error));
  }
}
