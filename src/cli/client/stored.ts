import { exitCodes, usage } from '../../base/failure';
import { maskText } from '../../client/catalog/masking';
import { listServers, showServer } from '../../client/catalog/servers';
import { LoginStore } from '../../client/oauth/login-store';
import { webAddress } from '../../wire/forms';
import type { Invocation } from '../declaration';
import { Console } from './console';
import { loginFolder } from './server-spec';

/** The commands that only read or remove files: catalogs and stored logins. */
export async function run({ name: method, flags, words: [word = ''] }: Invocation): Promise<number> {
  const console = new Console(flags.format === 'json');
  const store = new LoginStore(loginFolder());
  if (method === 'servers/list') {
    const { servers, problems } = listServers(flags.config);
    console.print(method, { servers });
    for (const problem of problems) console.warn(problem);
    return problems.length > 0 ? exitCodes.usage : exitCodes.ok;
  }
  if (method === 'servers/show') console.print(method, showServer(word, flags.config));
  else if (method === 'auth/list') {
    const logins = (await store.list()).filter(({ tokens }) => tokens);
    const expiry = (at?: number): string | null => (at ? new Date(at).toISOString() : null);
    console.print(method, {
      logins: logins.map(({ url, tokens, expiresAt }) => ({
        url: maskText(url),
        expires: expiry(expiresAt),
        refreshable: Boolean(tokens?.refresh_token),
      })),
    });
  } else {
    if (flags.all ? word : !webAddress(word)) throw usage('Give the URL of one server, or --all --yes.');
    if (flags.all && !flags.yes) throw usage('This logs you out of every server. Add --yes to go ahead.');
    const cleared = await store.clear(flags.all ? undefined : word);
    if (cleared === 0 && !flags.all)
      throw usage(`No login is stored for ${maskText(word)}. See "termspan auth/list".`);
    console.print(method, { cleared });
  }
  return exitCodes.ok;
}
