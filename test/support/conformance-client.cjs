// What the conformance suite runs as its client: the built command, used as a person would use it.
const { spawnSync } = require('node:child_process');
const { mkdtempSync, rmSync } = require('node:fs');
const { join } = require('node:path');

const cli = join(__dirname, '../../dist/termspan.js');
const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: context = '{}', PATH } = process.env;
const { client_id, client_secret } = JSON.parse(context);
const HOME = mkdtempSync('/tmp/termspan-test-');
const env = {
  PATH,
  HOME,
  TERMSPAN_RUNTIME_DIR: join(HOME, 'run'),
  BROWSER: join(__dirname, 'browser.cjs'),
  TERMSPAN_CLIENT_SECRET: client_secret,
};
const run = (...args) =>
  spawnSync(process.execPath, [cli, ...args], { env, stdio: ['ignore', 'pipe', 'inherit'] });

const login = [
  ...(client_id ? ['--client-id', client_id] : []),
  '--client-metadata-url',
  'https://conformance-test.local/client-metadata.json',
];
// This scenario's metadata names another issuer, which RFC 8414 forbids.
if (scenario.endsWith('metadata-backcompat')) login.push('--any-issuer');
let { status } = run('connect', process.argv.at(-1), ...login);
const listed = status === 0 && run('tools/list', '--format', 'json');
const [tool] = listed?.status === 0 ? JSON.parse(listed.stdout).tools : [];
if (scenario.startsWith('elicitation')) {
  // Yes, and then Enter for each field's default.
  const line = `(printf 'y\\n\\n\\n\\n\\n\\n'; sleep 2) | script -qec '"$NODE" "$CLI" tools/call ${tool.name}' /dev/null`;
  ({ status } = spawnSync('sh', ['-c', line], { env: { ...env, NODE: process.execPath, CLI: cli } }));
} else if (tool)
  ({ status } = run('tools/call', tool.name, ...(scenario === 'tools_call' ? ['a=1', 'b=2'] : [])));
run('daemon/stop');
rmSync(HOME, { recursive: true });
process.exit(status);
