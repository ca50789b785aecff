import { join } from 'node:path';
import { locateServer } from '../../client/catalog/servers';
import type { Channel, ServerSpec } from '../../client/requests';
import { Home } from '../../install/home';
import type { Invocation } from '../declaration';
import { askInput } from './keyboard';
import { rootOf } from './request';

export const loginFolder = (): string => join(new Home().root, 'logins');

/** The server that a name, a URL or the command after "--" stands for, with all that the flags say of it. */
export async function specOf(
  target: string | undefined,
  { flags, serverCommand }: Invocation,
  channel: Channel,
): Promise<ServerSpec> {
  const { env } = process;
  const { transport, window, era } = flags;
  const located = await locateServer(
    { target, command: serverCommand, catalogs: flags.config, headers: flags.header, transport, window },
    { env, askInput, warn: (text) => channel.warn(text) },
  );
  if (flags.relogin && !('url' in located.reach))
    channel.warn('--relogin does nothing for a stdio server: only servers with a URL have logins.');
  const login = {
    store: loginFolder(),
    relogin: flags.relogin,
    storedOnly: flags['stored-auth-only'],
    anyIssuer: flags['any-issuer'],
    clientId: flags['client-id'],
    clientSecret: env.TERMSPAN_CLIENT_SECRET,
    metadataUrl: flags['client-metadata-url'],
  };
  return { ...located, name: flags.name ?? located.name, era, roots: flags.root?.map(rootOf) ?? [], login };
}
