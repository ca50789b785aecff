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
import type { Channel, Login } from '../requests';
import { exitCodes, Failure } from '../../base/failure';
import { LoginStore, withTokens } from './login-store';
import { Refresher } from './refresh';
import { serverLimits } from '../server-limits';

const { loginMs } = serverLimits;

export const loginNeeded = (why: string): Failure =>
  new Failure(exitCodes.authorisation, `Authorisation is needed: ${why}`);

async function listen(port: number): Promise<Server> {
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  return server;
}

/**
 * One server's OAuth login. The SDK runs the flow, and this class gives it storage and the redirect's listener.
 * A port is open only while the user is logging in.
 */
export class Provider implements OAuthClientProvider {
  readonly clientMetadataUrl?: string;
  readonly refresher: Refresher;
  private readonly store: LoginStore;
  private readonly nonce = randomBytes(16).toString('hex');
  private verifier = '';
  /** The client that the SDK is working with. Another process may store its own meanwhile. */
  private client?: StoredOAuthClientInformation;
  private discovered?: OAuthDiscoveryState;
  /** The login that the SDK has asked for. Until it is done, other calls must not start a login of their own. */
  private pending?: { url: URL; verifier: string; client?: StoredOAuthClientInformation };
  /** The user has logged in, and the code is being exchanged for tokens. */
  private isFinishing = false;
  private loggingIn?: Promise<void>;

  static async create(url: string, login: Login): Promise<Provider> {
    const store = new LoginStore(login.store);
    if (login.relogin) await store.clear(url);
    const { client } = await store.get(url);
    // A registered client is bound to its redirect URI, so its port is reused. If that port is taken any other
    // will do, because a login server must accept any port on the loopback address.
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
    this.refresher = new Refresher(this.store, url);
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

  async clientInformation(): Promise<StoredOAuthClientInformation | undefined> {
    if (this.isFinishing) return this.pending?.client;
    const { clientId, clientSecret, storedOnly } = this.login;
    const { client } = await this.store.get(this.url);
    const isOther = clientId && client?.client_id !== clientId;
    this.client = isOther ? { client_id: clientId, client_secret: clientSecret } : client;
    if (!this.client && storedOnly)
      throw loginNeeded('no login is stored, and --stored-auth-only forbids a new one.');
    return this.client;
  }

  saveClientInformation(client: StoredOAuthClientInformation): Promise<void> {
    this.client = client;
    return this.store.update(this.url, (login) => ({ ...login, client }));
  }

  async tokens(): Promise<StoredOAuthTokens | undefined> {
    return (await this.store.get(this.url)).tokens;
  }

  /**
   * Stores the tokens of a login. Those of a refresh are ignored: the refresher has already stored them, and
   * newer ones may have followed since.
   */
  saveTokens(tokens: StoredOAuthTokens): Promise<void> {
    return this.store.update(this.url, (login) => {
      if (this.isFinishing) return withTokens({ ...login, client: this.pending?.client }, tokens);
      // The MCP SDK 2.6.0 also saves tokens in order to record their issuer.
      if (!login.tokens || login.tokens.issuer !== undefined) return login;
      return { ...login, tokens: { ...login.tokens, issuer: tokens.issuer } };
    });
  }

  saveCodeVerifier(verifier: string): void {
    this.verifier = verifier;
  }

  codeVerifier(): string {
    return this.pending?.verifier ?? this.verifier;
  }

  redirectToAuthorization(url: URL): void {
    if (!this.loggingIn) this.pending = { url, verifier: this.verifier, client: this.client };
  }

  saveDiscoveryState(state: OAuthDiscoveryState): void {
    this.discovered = state;
  }

  discoveryState(): OAuthDiscoveryState | undefined {
    return this.discovered;
  }

  /**
   * Tokens are not removed here. Only the refresher removes them, because it knows whether the stored tokens
   * are the ones that were refused.
   */
  async invalidateCredentials(scope: 'all' | 'client' | 'tokens' | 'verifier' | 'discovery'): Promise<void> {
    if (scope === 'all' || scope === 'discovery') this.discovered = undefined;
    if (scope !== 'all' && scope !== 'client') return;
    await this.store.update(this.url, (login) =>
      login.client?.client_id === this.client?.client_id ? { ...login, client: undefined } : login,
    );
  }

  /** Sends the user to log in, and hands what comes back to `finish`. Calls that need it at once share one login. */
  logIn(channel: Channel, finish: (answer: URLSearchParams) => Promise<void>): Promise<void> {
    this.loggingIn ??= this.waitForRedirect(channel)
      .then((answer) => {
        this.isFinishing = true;
        return finish(answer);
      })
      .catch((error: unknown) => Promise.reject(loginNeeded(`the login failed: ${Failure.messageOf(error)}`)))
      .finally(() => {
        this.isFinishing = false;
        this.pending = undefined;
        this.loggingIn = undefined;
      });
    return this.loggingIn;
  }

  private async waitForRedirect(channel: Channel): Promise<URLSearchParams> {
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
