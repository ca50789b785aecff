import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { builtInAgent } from '../agents/registry';
import type { JsonObject } from '../base/json';
import type { HookEvent } from '../roster/missed-hooks';
import { findClaimant } from '../wire/find-window';
import { workingDirectory } from '../system/environment';
import { requestOnce } from '../wire/handshake';
import { limits } from '../wire/limits';
import { toLine } from '../wire/lines';
import { runtimeFolder } from '../wire/runtime-folder';

const retryMs = 300;

/**
 * Sends a request to the agent's window, again after a reload, and prints the answer if the user gives one
 * there.
 */
export async function relayAnswer(agent: string, { at, input }: HookEvent): Promise<void> {
  const answering = builtInAgent(agent)?.answer;
  if (!answering?.read(input) || answering.hasPrompt?.(process.env) === false) return;
  const request = { type: 'request', agent, id: randomUUID(), at, event: input } as const;
  // A request that cannot be shown whole is answered in the terminal.
  if (Buffer.byteLength(toLine(request)) > limits.messageBytes) return;
  const greeting = { purpose: 'control', cwd: workingDirectory() } as const;
  for (let end = Date.now() + limits.reconnectMs; Date.now() < end; await delay(retryMs)) {
    const link = await findClaimant(runtimeFolder(), greeting).catch(() => undefined);
    if (!link?.claim) {
      link?.socket.destroy();
      continue;
    }
    const askedAt = Date.now();
    const answer = await requestOnce(link, request, limits.answerMs).catch((): JsonObject => ({
      again: true,
    }));
    if (answer.output) process.stdout.write(toLine(answer.output));
    if (!answer.again) return;
    // Only the time without a window counts towards the limit.
    end += Date.now() - askedAt;
  }
}
