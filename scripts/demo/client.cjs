// A stand-in for an agent: a scripted MCP client that starts "termspan mcp" as any agent would.
const { Client } = require('@modelcontextprotocol/client');
const { StdioClientTransport } = require('@modelcontextprotocol/client/stdio');

const steps = [
  ['set_session_title', { title: 'Demo: fix login redirect' }],
  ['open_in_editor', { path: 'login.js', line: 3, end_line: 4 }],
  ['show_image', { path: 'chart.svg', caption: 'Demo: a chart from the agent' }],
  ['notify_user', { message: 'The demo is done. A real agent would call you like this.' }],
];

async function main() {
  console.log('Termspan demo: a scripted MCP client, not a real agent.');
  const client = new Client({ name: 'termspan-demo', title: 'Demo client', version: '1.0.0' });
  await client.connect(new StdioClientTransport({ command: 'termspan', args: ['mcp'] }));
  for (const [name, args] of steps) {
    const { content, isError } = await client.callTool({ name, arguments: args });
    console.log(`${name} -> ${content[0].text}`);
    if (isError) process.exit(1);
  }
  console.log('Demo finished. Press Ctrl-C to end the client.');
}

main();
