// A small server on the official SDK, in both eras, with tools that misbehave on request.
const { appendFileSync } = require('node:fs');
const { inputRequired, McpServer, ProtocolError } = require('@modelcontextprotocol/server');
const { serveStdio } = require('@modelcontextprotocol/server/stdio');
const { InMemoryTaskStore, TasksExtension } = require('@modelcontextprotocol/server/ext/tasks');

const record = (line) => process.env.RECORD && appendFileSync(process.env.RECORD, `${line}\n`);
const text = (value) => ({
  content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }],
});
let count = 0;

const form = {
  type: 'object',
  required: ['age'],
  properties: { age: { type: 'integer', minimum: 1 }, nick: { type: 'string', default: 'none' } },
};
const tools = {
  echo: (args, { mcpReq }) => text({ args, meta: mcpReq._meta?.mine }),
  count: () => text(++count),
  where: () => text({ cwd: process.cwd(), mark: process.env.MARK }),
  fail: () => ({ ...text('it failed'), isError: true }),
  huge: () => text('x'.repeat(17 * 1024 * 1024)),
  async progress(_, { mcpReq }) {
    await mcpReq.notify({
      method: 'notifications/progress',
      params: { progressToken: mcpReq._meta.progressToken, progress: 1, total: 4, message: 'step' },
    });
    return new Promise((resolve) => setTimeout(() => resolve(text('whole')), 100));
  },
  login: () =>
    Promise.reject(
      new ProtocolError(-32042, 'Log in first', {
        elicitations: [{ mode: 'url', elicitationId: '1', message: 'Go', url: 'https://example.com/in' }],
      }),
    ),
  pictures: () => ({
    content: ['one', 'two'].flatMap((word) => [
      { type: 'text', text: `before ${word}` },
      { type: 'image', mimeType: 'image/png', data: btoa(`\0\xff${word}`) },
    ]),
  }),
  async slow({ id }, context, _, tasks) {
    const task = await tasks.create(context, { pollIntervalMs: 0 });
    void work(store.handle(task.taskId), id).catch(() => undefined);
    return task;
  },
  missing: () => Promise.reject(new ProtocolError(404, 'no such row', { status: 404 })),
  escapes: () => text('a\x1b]0;title\x07\x1b[31mb\x9b2Jc'),
  die() {
    record('die');
    console.error('last words');
    process.exit(3);
  },
  hang: (_, { mcpReq }) =>
    new Promise(
      () => (record('hanging'), mcpReq.signal.addEventListener('abort', () => record('cancelled'))),
    ),
  async log({ times = 1 }, { mcpReq }) {
    for (let n = 0; n < times; n++)
      await mcpReq.log('warning', `log ${n} ${'x'.repeat(times > 1 ? 10_000 : 0)}`);
    return text('logged');
  },
  touch: async (_, __, server) => (await server.sendResourceUpdated({ uri: 'note://a' }), text('touched')),
  ask: (_, { mcpReq }) =>
    mcpReq.inputResponses
      ? text(mcpReq.inputResponses.q)
      : inputRequired({
          inputRequests: { q: inputRequired.elicit({ message: 'How old?', requestedSchema: form }) },
        }),
  roots: (_, { mcpReq }) =>
    mcpReq.inputResponses
      ? text(mcpReq.inputResponses.r)
      : inputRequired({ inputRequests: { r: inputRequired.listRoots() } }),
};
const properties = { id: { type: 'string' }, n: { type: 'integer' }, list: { type: 'array' } };

const store = new InMemoryTaskStore();

async function work(task, how) {
  task.signal.addEventListener('abort', () => record('task cancelled'));
  await task.status('busy');
  record('task started');
  if (how === 'fail') return task.fail({ code: -32001, message: 'no luck', data: { why: 1 } });
  if (how === 'hang') return;
  const requests = {
    ask: { q: inputRequired.elicit({ message: 'How old?', requestedSchema: form }) },
    roots: { r: inputRequired.listRoots() },
  };
  await task.complete(text(how ? await task.requireInput(requests[how]) : 'task done'));
}

function createServer() {
  const tasks = new TasksExtension(store);
  const { server } = new McpServer(
    { name: 'fixture', version: '1' },
    {
      capabilities: { tools: {}, logging: {}, resources: { subscribe: true } },
      extensions: process.argv.includes('taskless') ? [] : [tasks],
    },
  );
  // One tool a page.
  server.setRequestHandler('tools/list', ({ params }) => {
    const [names, at] = [Object.keys(tools), Number(params?.cursor ?? 0)];
    return {
      tools: [{ name: names[at], inputSchema: { type: 'object', properties } }],
      ...(names[at + 1] && { nextCursor: String(at + 1) }),
    };
  });
  server.setRequestHandler('tools/call', ({ params }, context) =>
    tools[params.name](params.arguments, context, server, tasks),
  );
  for (const method of ['resources/subscribe', 'resources/unsubscribe'])
    server.setRequestHandler(method, () => (record(method), {}));
  return server;
}

module.exports = { createServer };

if (require.main === module) {
  record(`started ${process.pid}`);
  if (process.argv.includes('stubborn')) {
    setInterval(() => undefined, 1_000);
    process.on('SIGTERM', () => undefined);
  }
  if (process.argv.includes('strict'))
    process.stdin.prependListener(
      'data',
      (data) => String(data).includes('server/discover') && process.exit(1),
    );
  console.log('a banner that is not JSON');
  if (process.argv.includes('saving')) {
    const alive = setInterval(() => undefined, 1_000);
    process.stdin.on('end', () => setTimeout(() => (record('saved'), clearInterval(alive)), 500));
  }
  if (process.argv.includes('late')) setTimeout(() => serveStdio(createServer, { legacy: 'reject' }), 4_000);
  else serveStdio(createServer);
}
