import assert from 'node:assert/strict';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isRegistered, runAgentCommand } from '../../src/agents/own-commands';
import { builtInAgent } from '../../src/agents/registry';
import { cleansUp, scratchFolder, useEnvironment } from '../support/scratch';

describe("an agent's own configuration", () => {
  cleansUp();

  it('has Termspan only if its file can be read and says so', async () => {
    const home = scratchFolder();
    const file = join(home, '.codex', 'config.toml');
    const has = () => isRegistered(builtInAgent('codex'), { home, env: {} });
    mkdirSync(file, { recursive: true });
    assert.equal(await has(), false);
    rmSync(file, { recursive: true });
    writeFileSync(file, '[mcp_servers.termspan]\n');
    assert.equal(await has(), true);
  });

  it('is changed from the home folder, outside any project', async () => {
    const home = scratchFolder();
    useEnvironment({ HOME: home, USERPROFILE: home });
    const { stdout } = await runAgentCommand({ program: process.execPath }, ['-p', 'process.cwd()']);
    assert.equal(stdout.trim(), home);
  });
});
