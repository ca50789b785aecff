import { type JsonObject, parseObject } from '../../base/json';
import { withinTimeout } from '../deadline';
import { SessionProcess } from '../isolation/process';
import type { Channel, Request, ServerSpec } from '../requests';

/** Connects, runs one method and disconnects, with the daemon's own handlers and limits, and no daemon. */
export async function runOnce(server: ServerSpec, request: Request, channel: Channel): Promise<JsonObject> {
  if (server.reach.kind === 'editor')
    return (await import('./in-editor')).runInEditor(server, request, channel);
  const session = new SessionProcess(server);
  try {
    await session.connect(channel, request.timeoutMs);
    const json = await withinTimeout(request, channel, (watched) => session.perform(request, watched));
    return parseObject(json) ?? {};
  } finally {
    await session.close();
  }
}
