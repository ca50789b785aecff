import type { RequestOptions } from '@modelcontextprotocol/client';
import * as z from 'zod';
import type { JsonObject } from '../../base/json';
import type { Channel, CommandRequest } from '../requests';
import type { Session } from '../session/session';

/** One command's request, in the session that serves it. */
export interface Job extends Omit<CommandRequest, 'session'> {
  session: Session;
  /** The task that this call has made. After a login the handler runs again, and must not make another. */
  created?: JsonObject;
  channel: Channel;
  options: RequestOptions & { cacheMode: 'refresh' };
  /** The `_meta` of the request, if it has any. */
  extra: { _meta?: JsonObject };
}

const anyResult = z.looseObject({});

/** Sends a request for which the SDK has no method, or none that gives the exact result. */
export const send = (
  { session, options, extra }: Job,
  method: string,
  params: JsonObject,
): Promise<JsonObject> =>
  session.client.request({ method, params: { ...params, ...extra } }, anyResult, options);
