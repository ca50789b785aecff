import { type JsonObject, parseObject } from '../../base/json';
import { withinTimeout } from '../deadline';
import { SessionProcess } from '../isolation/process';
import type { Channel, CommandRequest, ServerSpec } from '../requests';

/**
 * Connects, runs one method and disconnects, with the daemon's own handlers and limits, and no daemon.
 * A server may take seconds to exit. The result does not wait for that, so the caller must wait for `closings`.
 */
export async function runOnce(
  server: ServerSpec,
  request: CommandRequest,
  channel: Channel,
  closings: Promise<void>[],
): Promise<JsonObject> {
  if (server.reach.kind === 'editor')
    return (await import('./in-editor')).runInEditor(server, request, channel);
  const session = new SessionProcess(server);
  try {
    await session.connect(channel, request.timeoutMs);
    const json = await withinTimeout(request, channel, (watched) => session.perform(request, watched));
    return parseObject(json) ?? {};
  } finally {
    closings.push(session.close());
  }
}
