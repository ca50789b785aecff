import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type {
  OAuthClientMetadata,
  OAuthClientProvider,
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from '@modelcontextprotocol/client';
import { webAddress } from '../../wire/forms';
import type { Channel, Login } from '../client/requests';
import { exitCodes, Failure } from '../exit';
import { LoginStore } from './login-store';
import { serverLimits } from './server-limits';

const { loginMs } = serverLimits;

export const loginNeeded = (why: string): Failure =>
  new Failure(exitCodes.authorisation, `Authorisation is needed: ${why}`);

async function listen(port: number): Promise<Server> {
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  return server;
}

/** The SDK's view of one server's login. A port is open only while the user is logging in. */
export class Provider implements OAuthClientProvider {
  readonly clientMetadataUrl?: string;
  private readonly store: LoginStore;
  private readonly nonce = randomBytes(16).toString('hex');
  private verifier = '';
  private discovered?: OAuthDiscoveryState;
  /** Where the SDK wants the user sent. Until that is done, other calls must not start a login of their own. */
  private pending?: { url: URL; verifier: string };
  private loggingIn?: Promise<void>;

  static async create(url: string, login: Login): Promise<Provider> {
    const store = new LoginStore(login.store);
    if (login.relogin) store.clear(url);
    const { client } = store.get(url);
    // A registered client is bound to its address, so it keeps its port. On loopback, servers must take any.
    const [registered] = client && 'redirect_uris' in client ? client.redirect_uris : [];
    const probe = await listen(Number(registered && new URL(registered).port) || 0).catch(() => listen(0));
    const address = probe.address();
    await once(probe.close(), 'close');
    return new Provider(url, login, typeof address === 'object' && address ? address.port : 0);
  }

  private constructor(
    private readonly url: string,
    private readonly login: Login,
    private readonly port: number,
  ) {
    this.store = new LoginStore(login.store);
    this.clientMetadataUrl = login.metadataUrl;
  }

  get redirectUrl(): string {
    return `http://127.0.0.1:${this.port}/callback`;
  }

  get clientMetadata(): OAuthClientMetadata {
    return {
      client_name: 'Termspan',
      redirect_uris: [this.redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
    };
  }

  get wantsLogin(): boolean {
    return this.pending !== undefined;
  }

  state(): string {
    return this.nonce;
  }

  clientInformation(): StoredOAuthClientInformation | undefined {
    const { clientId, clientSecret, storedOnly } = this.login;
    const { client } = this.store.get(this.url);
    if (clientId && client?.client_id !== clientId)
      return { client_id: clientId, client_secret: clientSecret };
    if (!client && storedOnly)
      throw loginNeeded('no login is stored, and --stored-auth-only forbids a new one.');
    return client;
  }

  saveClientInformation(client: StoredOAuthClientInformation): void {
    this.store.update(this.url, { client });
  }

  tokens(): StoredOAuthTokens | undefined {
    return this.store.get(this.url).tokens;
  }

  saveTokens(tokens: StoredOAuthTokens): void {
    this.store.update(this.url, {
      tokens,
      expiresAt: tokens.expires_in && Date.now() + tokens.expires_in * 1000,
    });
  }

  saveCodeVerifier(verifier: string): void {
    this.verifier = verifier;
  }

  codeVerifier(): string {
    return this.pending?.verifier ?? this.verifier;
  }

  redirectToAuthorization(url: URL): void {
    if (!this.loggingIn) this.pending = { url, verifier: this.verifier };
  }

  saveDiscoveryState(state: OAuthDiscoveryState): void {
    this.discovered = state;
  }

  discoveryState(): OAuthDiscoveryState | undefined {
    return this.discovered;
  }

  invalidateCredentials(scope: 'all' | 'client' | 'tokens' | 'verifier' | 'discovery'): void {
    if (scope === 'all' || scope === 'discovery') this.discovered = undefined;
    if (scope === 'all' || scope === 'client') this.store.update(this.url, { client: undefined });
    if (scope === 'all' || scope === 'tokens') this.store.update(this.url, { tokens: undefined });
  }

  /** Sends the user to log in, and hands what comes back to `finish`. Calls that need it at once share one login. */
  logIn(channel: Channel, finish: (answer: URLSearchParams) => Promise<void>): Promise<void> {
    return (this.loggingIn ??= this.receive(channel)
      .then(finish)
      .catch((error: unknown) => Promise.reject(loginNeeded(`the login failed: ${Failure.messageOf(error)}`)))
      .finally(() => (this.loggingIn = this.pending = undefined)));
  }

  private async receive(channel: Channel): Promise<URLSearchParams> {
    const address = webAddress(this.pending?.url.href);
    if (!address) throw new Error('the server gave a login address that is not http or https.');
    const server = await listen(this.port);
    let timer: NodeJS.Timeout | undefined;
    return new Promise<URLSearchParams>((resolve, reject) => {
      timer = setTimeout(
        () => reject(new Error(`nobody logged in within ${loginMs / 60_000} minutes.`)),
        loginMs,
      );
      channel.signal.addEventListener('abort', () => reject(new Error('it was cancelled.')));
      server.on('request', (request, response) => {
        const answer = new URLSearchParams(request.url?.split('?')[1]);
        const ours = answer.get('state') === this.nonce;
        response.writeHead(ours ? 200 : 400, { 'content-type': 'text/plain', connection: 'close' });
        response.end(
          ours
            ? 'Termspan has the answer. You can close this page.'
            : 'This is not the login that Termspan waits for.',
        );
        if (ours) resolve(answer);
      });
      channel.authorize(address);
    }).finally(() => {
      clearTimeout(timer);
      server.close();
    });
  }
}
