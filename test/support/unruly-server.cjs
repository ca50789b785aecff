// An MCP server written by hand, whose tools and lists are slow, huge, deep or endless. It serves stdio, or
// with the argument "http" prints its address and serves /json, /events, /modern and the older /sse.
const { appendFileSync } = require('node:fs');
const { createServer } = require('node:http');
const { createInterface } = require('node:readline');
const { setImmediate: nextTurn, setTimeout: delay } = require('node:timers/promises');

const record = (line) => process.env.RECORD && appendFileSync(process.env.RECORD, `${line}\n`);
const megabyte = 'x'.repeat(2 ** 20);
const nested = `${'['.repeat(20_000)}${']'.repeat(20_000)}`;
const text = (words) => ({ content: [{ type: 'text', text: words }] });
const notice = (method, params, id) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
const log = (data) => notice('notifications/message', { level: 'info', data });
const cancelled = new Set();

/** Writes with backpressure. Gives false once nobody reads. */
async function write(stream, chunk) {
  if (!stream.write(chunk) && !stream.destroyed) {
    await new Promise((resolve) => {
      const go = () => resolve(stream.off('drain', go).off('close', go));
      stream.on('drain', go).on('close', go);
    });
  }
  await nextTurn();
  return !stream.destroyed;
}

/** Repeats `step` until the call is cancelled or nobody reads. It never gives a result. */
async function forever({ key }, step) {
  for (let n = 0; !cancelled.delete(key) && (await step(n)); n++);
}

const tools = {
  ok: () => text('ok'),
  slow: () => undefined,
  local: () => ({ ...text('printed'), termspanLocal: { window: '' }, editor: {} }),
  deep: () => ({ ...text('deep'), structuredContent: { value: 'NESTED' } }),
  async 'deep-log'(call) {
    await call.send(log('NESTED').replace('"NESTED"', nested));
    return text('logged');
  },
  async endless(call) {
    await write(call.stream, `${call.prefix}{"jsonrpc":"2.0","id":${call.id},"result":{"x":"`);
    while (await write(call.stream, megabyte));
  },
  async trickle(call) {
    while (await write(call.stream, ' ')) await delay(20);
    record('trickle ended');
  },
  'long-logs': (call) => call.send(log(megabyte + megabyte)).then(() => text('logged')),
  'many-logs': (call) => call.send(log('x'), 1_500).then(() => text('logged')),
  'log-flood': (call) => forever(call, () => call.send(log(megabyte + megabyte))),
  'notice-flood': (call) => forever(call, () => call.send(log('x'), 200)),
  'stderr-flood': (call) => forever(call, () => write(process.stderr, megabyte)),
  'ping-flood': (call) => forever(call, (n) => call.send(notice('ping', {}, `p${n}`))),
  async questions(call) {
    const params = { message: 'Well?', requestedSchema: { type: 'object', properties: {} } };
    for (let n = 0; n < 150; n++) await call.send(notice('elicitation/create', params, `q${n}`));
  },
  // It is within the limit on size, but takes hundreds of megabytes once parsed.
  invalid: () => ({ content: Array(3_000_000).fill({}) }),
  // The pattern of its output schema takes for ever to refuse this.
  spin: () => ({ ...text('spin'), structuredContent: { word: `${'a'.repeat(64)}!` } }),
};
const outputSchema = { type: 'object', properties: { word: { type: 'string', pattern: '^(a+)+$' } } };

const methods = {
  initialize: ({ params }) => ({
    protocolVersion: params.protocolVersion,
    capabilities: { tools: {}, prompts: {}, resources: {}, logging: {} },
    serverInfo: { name: 'unruly', version: '1' },
    instructions: process.argv.includes('wordy') ? megabyte + megabyte : undefined,
  }),
  'server/discover': ({ isModern }) =>
    isModern
      ? { supportedVersions: ['2026-07-28'], capabilities: { tools: {}, prompts: {}, resources: {} } }
      : new Error('Method not found'),
  'tools/list': () => ({
    tools: Object.keys(tools).map((name) => ({
      name,
      inputSchema: { type: 'object' },
      outputSchema: name === 'spin' ? outputSchema : undefined,
    })),
  }),
  'tools/call': (call) => tools[call.params.name](call),
  // Three lists without end: of empty pages, of large ones and of slow ones.
  'prompts/list': ({ id }) => ({ prompts: [], nextCursor: `${id}` }),
  'resources/list': ({ id }) => ({ resources: [{ uri: 'x:', name: megabyte }], nextCursor: `${id}` }),
  'resources/templates/list': ({ id }) => delay(20, { resourceTemplates: [], nextCursor: `${id}` }),
};

/** `way` says where messages go, and what stands before and after each. */
async function serve({ id, method, params = {} }, way) {
  const { stream, prefix, suffix, isModern, client = '' } = way;
  if (method === 'notifications/cancelled') cancelled.add(client + params.requestId);
  if (id === undefined || !method) return;
  const send = (json, times = 1) => write(stream, (prefix + json + suffix).repeat(times));
  const call = { ...way, id, key: client + id, params, args: params.arguments, send };
  const result = await methods[method](call);
  if (!result) return;
  const modern = isModern ? { resultType: 'complete', ttlMs: 0, cacheScope: 'private' } : {};
  const answer =
    result instanceof Error
      ? { error: { code: -32601, message: result.message } }
      : { result: { ...result, ...modern } };
  await send(JSON.stringify({ jsonrpc: '2.0', id, ...answer }).replace('"NESTED"', nested));
  way.end?.();
}

function serveHttp() {
  const asEvents = { prefix: 'data: ', suffix: '\n\n' };
  const streams = new Map();
  const server = createServer(async (request, response) => {
    const { pathname, search } = new URL(request.url, 'http://127.0.0.1');
    const begin = (type) => response.writeHead(200, { 'content-type': type });
    // /login asks for a login, whose metadata never ends.
    if (pathname === '/login') return response.writeHead(401).end();
    if (pathname.startsWith('/.well-known')) {
      begin('text/event-stream');
      while (await write(response, `${megabyte.slice(0, 1_000)}\n\n`));
      return;
    }
    if (pathname === '/mute') return begin('text/event-stream').flushHeaders();
    if (pathname === '/sse' && request.method === 'GET') {
      streams.set(`?${streams.size}`, begin('text/event-stream'));
      return response.write(`event: endpoint\ndata: /messages?${streams.size - 1}\n\n`);
    }
    if (request.method !== 'POST' || pathname === '/sse') return response.writeHead(405).end();
    const message = JSON.parse(String(Buffer.concat(await request.toArray())));
    if (pathname === '/messages' || message.id === undefined || !message.method) {
      response.writeHead(202).end();
      return serve(message, { ...asEvents, stream: streams.get(search), client: pathname + search });
    }
    const isJson = pathname === '/json';
    await serve(message, {
      ...(isJson ? { prefix: '', suffix: '' } : asEvents),
      stream: begin(isJson ? 'application/json' : 'text/event-stream'),
      isModern: pathname === '/modern',
      client: pathname,
      end: () => response.end(),
    });
  });
  server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
}

process.stdin.on('end', () => process.exit());
createInterface({ input: process.stdin }).on('line', (line) =>
  serve(JSON.parse(line), { stream: process.stdout, prefix: '', suffix: '\n' }),
);
if (process.argv.includes('http')) serveHttp();
