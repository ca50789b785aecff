// A demo agent: a script with no model behind it. It uses Termspan as a real agent does. It calls the tools over
// MCP, and reports its turns with the hooks that Claude Code sends.
const { randomUUID } = require('node:crypto');
const { once } = require('node:events');
const { readFileSync, writeFileSync } = require('node:fs');
const { createInterface } = require('node:readline');
const { setTimeout: delay } = require('node:timers/promises');
const { Client } = require('@modelcontextprotocol/client');
const { StdioClientTransport } = require('@modelcontextprotocol/client/stdio');
const spawn = require('cross-spawn');

const client = new Client({ name: 'termspan-demo', version: '1.0.0' });
const conversation = randomUUID();
/** Lines that come closer together than this were pasted as one message. */
const pasteMs = 400;

async function call(name, args = {}) {
  console.log(`  → ${name}`);
  const { content, structuredContent, isError } = await client.callTool({ name, arguments: args });
  if (isError) throw new Error(content[0].text);
  return structuredContent;
}

async function hook(event, fields) {
  const child = spawn('termspan', ['hook', 'claude'], { stdio: ['pipe', 'ignore', 'inherit'] });
  const common = { hook_event_name: event, session_id: conversation, cwd: process.cwd() };
  child.stdin.end(JSON.stringify({ ...common, ...fields }));
  await once(child, 'close');
}

/** What the agent does for each prompt that it knows. Each gives the agent's answer. */
const tasks = {
  async 'fix the open redirect'() {
    await call('set_session_title', { title: 'Fix login (demo)' });
    const fixed = readFileSync('login.js', 'utf8').replace(
      'return next;',
      "return isLocal(next) ? next : '/';",
    );
    writeFileSync('login.js', `import { isLocal } from './is-local.js';\n\n${fixed}`);
    writeFileSync('is-local.js', "export const isLocal = (url) => url.startsWith('/');\n");
    await call('show_image', { path: 'chart.svg', caption: 'Demo: a chart from the agent' });
    return 'A login now redirects only within this site.';
  },

  async 'move to zod 4'() {
    await call('set_session_title', { title: 'Upgrade zod (demo)' });
    const question = 'Upgrade the tests too?';
    let result = await call('ask_user', { question, options: ['Yes', 'No'] });
    while (result.answer == null && !result.declined) result = await call('ask_user', { id: result.id });
    return result.declined ? 'You declined to answer.' : `You answered: ${result.answer}`;
  },

  async 'write the release notes'() {
    await call('set_session_title', { title: 'Write notes (demo)' });
    console.log('  Looking busy for ten minutes…');
    await delay(600_000);
    return 'That was all the work that a demo can pretend.';
  },
};

async function answerComments() {
  const { comments } = await call('get_review');
  const open = comments.filter(
    ({ author, resolved, reply_to }) => author === 'user' && !resolved && !reply_to,
  );
  if (open.length === 0) return 'I am only a demo. A real agent would act on that.';
  const notes = open.map(({ id }) => ({ reply_to: id, text: 'Demo: a real agent would fix this now.' }));
  await call('annotate_diff', { notes });
  return 'I have replied to your comments in the diff.';
}

async function takeTurn(prompt) {
  await hook('UserPromptSubmit', { prompt });
  try {
    const answer = await (Object.hasOwn(tasks, prompt) ? tasks[prompt]() : answerComments());
    console.log(answer);
    await hook('Stop', { last_assistant_message: answer });
  } catch (error) {
    console.log(error.message);
    await hook('StopFailure', { error: error.message });
  }
}

async function* typedPrompts() {
  const input = createInterface({ input: process.stdin, output: process.stdout, prompt: '' });
  input.on('close', () => process.exit());
  const lines = [];
  input.on('line', (line) => lines.push(line));
  for (;;) {
    process.stdout.write('> ');
    if (lines.length === 0) await once(input, 'line');
    await delay(pasteMs);
    yield lines.splice(0).join('\n').trim();
  }
}

async function main() {
  console.log('Termspan demo agent: a script, with no model and no account. Ctrl-C ends it.');
  await client.connect(new StdioClientTransport({ command: 'termspan', args: ['mcp', '--lean'] }));
  await hook('SessionStart');
  const first = process.argv.includes('--') ? process.argv.at(-1) : undefined;
  if (first) {
    console.log(`> ${first}`);
    await takeTurn(first);
  }
  for await (const prompt of typedPrompts()) if (prompt) await takeTurn(prompt);
}

main();
