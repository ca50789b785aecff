import type { ServerContext } from '@modelcontextprotocol/server';

const intervalMs = 1_000;

/** Tells a client that has asked for progress how much of a call's wait has passed, in seconds. */
export function progressOf({ mcpReq }: ServerContext): { begin: (total: number) => void; end: () => void } {
  const progressToken = mcpReq._meta?.progressToken;
  let timer: NodeJS.Timeout | undefined;
  return {
    begin(total) {
      if (progressToken === undefined || timer) return;
      const began = performance.now();
      timer = setInterval(() => {
        const progress = Math.round((performance.now() - began) / 100) / 10;
        // Progress must grow, and a wait may outlast its total by its last step.
        if (progress > total || mcpReq.signal.aborted) return;
        const message = `Waited ${Math.round(progress)} of ${total} seconds`;
        mcpReq
          .notify({ method: 'notifications/progress', params: { progressToken, progress, total, message } })
          .catch(() => undefined);
      }, intervalMs);
    },
    end: () => clearInterval(timer),
  };
}
