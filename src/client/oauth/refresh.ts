import {
  type FetchLike,
  OAuthError,
  OAuthErrorCode,
  type StoredOAuthTokens,
} from '@modelcontextprotocol/client';
import { asString, type JsonObject, parseObject } from '../../base/json';
import { causeOf } from '../causes';
import { type LoginStore, type StoredLogin, withTokens } from './login-store';

/** The answers with which a login server says that these tokens will never work again. */
const finalErrors: unknown[] = ['invalid_grant', 'invalid_client', 'unauthorized_client'];
const keptRejections = 8;

/**
 * A refresh failed for a reason that may be temporary. This extends `OAuthError` because the MCP SDK 2.6.0
 * starts a new login on any other error.
 */
export class RefreshFailed extends OAuthError {
  constructor(cause: unknown) {
    super(
      OAuthErrorCode.TemporarilyUnavailable,
      `The login could not be refreshed (${causeOf(cause)}). It is kept: try again, or connect with --relogin.`,
    );
  }
}

/**
 * Makes a token refresh happen once across processes. A server may take each refresh token only once, and
 * the SDK knows of no other process. So its request for new tokens is sent under the login's lock, and only
 * if nobody has stored new ones meanwhile.
 */
export class Refresher {
  /** Settles once no refresh is under way. Exiting before that would lose the new tokens. */
  idle: Promise<unknown> = Promise.resolve();
  /** The last `Authorization` headers that the MCP server turned away. */
  private rejected: (string | null)[] = [];

  constructor(
    private readonly store: LoginStore,
    private readonly url: string,
  ) {}

  /** Wraps the SDK's `fetch`, to take over its refresh requests and to see which access tokens are refused. */
  wrap(fetch: FetchLike): FetchLike {
    return async (url, init) => {
      const form = init?.body instanceof URLSearchParams ? init.body : undefined;
      if (form?.get('grant_type') === 'refresh_token') {
        const refreshing = this.refresh(form.get('refresh_token'), () => fetch(url, init));
        this.idle = Promise.allSettled([this.idle, refreshing]).then(() => undefined);
        return refreshing;
      }
      const response = await fetch(url, init);
      if (response.status === 401 || response.status === 403)
        this.rejected = [...this.rejected, new Headers(init?.headers).get('authorization')].slice(
          -keptRejections,
        );
      return response;
    };
  }

  private async refresh(refreshToken: string | null, send: () => Promise<Response>): Promise<Response> {
    // This response is the one returned if the user has logged out meanwhile.
    let response = Response.json({ error: 'invalid_grant' }, { status: 400 });
    try {
      await this.store.update(this.url, async (login) => {
        const { tokens } = login;
        if (!tokens) return login;
        const hasNewerTokens =
          tokens.refresh_token !== refreshToken || !this.rejected.includes(`Bearer ${tokens.access_token}`);
        if (hasNewerTokens) {
          response = Response.json(tokens);
          return login;
        }
        response = await send();
        if (response.status >= 500 || response.status === 408 || response.status === 429)
          throw new Error(`the login server answered with HTTP ${response.status}`);
        const text = await response.text();
        response = new Response(text || null, { status: response.status, headers: response.headers });
        return afterAnswer(login, tokens, parseObject(text) ?? {});
      });
      return response;
    } catch (error) {
      throw new RefreshFailed(error);
    }
  }
}

function afterAnswer(login: StoredLogin, old: StoredOAuthTokens, answer: JsonObject): StoredLogin {
  if (finalErrors.includes(answer.error)) return withTokens(login, undefined);
  if (typeof answer.access_token !== 'string') return login;
  // What the answer leaves out stays as it was (RFC 6749, sections 5.1 and 6).
  return withTokens(login, {
    ...old,
    access_token: answer.access_token,
    refresh_token: asString(answer.refresh_token) ?? old.refresh_token,
    scope: asString(answer.scope) ?? old.scope,
    expires_in: Number(answer.expires_in) || undefined,
  });
}
