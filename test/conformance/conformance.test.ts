import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fromCondaForge } from '../../scripts/programs';
import { cleansUp, scratchFolder } from '../support/scratch';

/** All client scenarios but the three of optional extensions, which are logins with no user. */
const scenarios = [
  ...['initialize', 'tools_call', 'elicitation-sep1034-client-defaults', 'sse-retry'],
  ...[
    ...[
      'metadata-default',
      'metadata-var1',
      'metadata-var2',
      'metadata-var3',
      'basic-cimd',
      'pre-registration',
    ],
    ...[
      'scope-from-www-authenticate',
      'scope-from-scopes-supported',
      'scope-omitted-when-undefined',
      'scope-step-up',
      'scope-retry-limit',
    ],
    ...[
      'token-endpoint-auth-basic',
      'token-endpoint-auth-post',
      'token-endpoint-auth-none',
      'resource-mismatch',
    ],
    ...[
      '2025-03-26-oauth-metadata-backcompat',
      '2025-03-26-oauth-endpoint-fallback',
      'offline-access-scope',
      'offline-access-not-supported',
    ],
  ].map((name) => `auth/${name}`),
];

describe('MCP conformance', () => {
  cleansUp();
  let node = process.execPath;
  // The suite needs Node 22 or later.
  before(() => {
    if (parseInt(process.versions.node) < 22) node = fromCondaForge('nodejs', '24', 'node');
  });

  for (const scenario of scenarios) {
    it(`passes ${scenario}`, async () => {
      const suite = join(__dirname, '../../node_modules/@modelcontextprotocol/conformance/dist/index.js');
      const command = `"${process.execPath}" "${join(__dirname, '../support/conformance-client.cjs')}"`;
      const args = [
        '--require',
        join(__dirname, '../support/loopback-only.cjs'),
        suite,
        'client',
        '--scenario',
        scenario,
        '--command',
        command,
      ];
      const { error, output } = await new Promise((resolve) =>
        execFile(
          node,
          args,
          { cwd: scratchFolder(), env: { PATH: process.env.PATH } },
          (failure, stdout, stderr) => resolve({ error: failure, output: stdout + stderr }),
        ),
      );
      const [, failed, warnings] = /Passed: [1-9]\d*\/\d+, (\d+) failed, (\d+) warnings/.exec(output) ?? [];
      // Reconnecting too early is the client's fault. How late it is depends on the machine's load.
      const late = /Client reconnected (slightly|very) late/.test(output);
      assert.ok((late || !error) && Number(failed) + Number(warnings) === Number(late), output.slice(-1_500));
    });
  }
});
