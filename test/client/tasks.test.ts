import assert from 'node:assert/strict';
import { cleansUp, waitFor } from '../support/scratch';
import { fixtureServer, scratchShell } from '../support/shell';

describe('tasks in 2026-07-28', () => {
  cleansUp();
  let shell;
  beforeEach(async () => {
    shell = scratchShell();
    await shell.ok('connect --name fx --root /a --', fixtureServer);
  });
  const start = async (how) => (await shell.json(`tools/call slow id=${how} --task`)).task.taskId;

  it('are waited for when the server makes one of a call', async () => {
    assert.equal(await shell.ok('tools/call slow'), 'task done');
    assert.match(await shell.ok('tools/call slow id=roots'), /file:\/\/\/a/);
    assert.match(await shell.onTty(['tools/call slow id=ask'], 'y\n42\n\n'), /busy[^]*How old\?[^]*"age":42/);
    await shell.fails(
      1,
      /task has failed: no luck\ncode: -32001\ndata: \{\n {2}"why": 1/,
      'tools/call slow id=fail',
    );
  });

  it('are started, answered, collected and cancelled by separate commands', async () => {
    const first = await start('ask');
    const second = await start('ask');
    const third = await start('hang');
    assert.equal((await shell.json('tasks/get', first)).inputRequests.q.params.message, 'How old?');
    await shell.fails(2, /has not asked "x"\. It waits for q/, 'tasks/update', first, 'x:={}');
    await shell.fails(2, /is a JSON object/, 'tasks/update', first, 'q=7');
    await shell.ok('tasks/update', first, 'q:={"action":"accept","content":{"age":7}}');
    assert.match(await shell.ok('tasks/result', first), /"age":7/);
    await shell.fails(1, /waits for no input: it is completed/, 'tasks/update', first);
    await shell.onTty(['tasks/update', second], 'y\n8\n\n');
    assert.match(await shell.ok('tasks/result', second), /"age":8/);
    await shell.fails(1, /no result in 0.3 seconds/, 'tasks/result --timeout 0.3', third);
    assert.equal((await shell.json('tasks/get', third)).status, 'working');
    await shell.ok('tasks/cancel', third);
    await shell.fails(1, /was cancelled/, 'tasks/result', third);
  });

  it('end with the call that made them', async () => {
    const call = shell.start('tools/call slow id=hang');
    await waitFor('the task', () => shell.recorded().includes('task started'));
    // The server has answered that call before it answers this one.
    await shell.ok('ping');
    call.kill('SIGINT');
    await waitFor('its end', () => shell.recorded().includes('task cancelled'));
  });

  it('are not asked of a tool or a server that has none, which is then not called', async () => {
    await shell.fails(0, /made no task[^]*Saved 1 bytes/, 'tools/call count --task --output a');
    await shell.fails(0, /nothing to save yet/, 'tools/call slow --task --output a');
    for (const [name, era] of Object.entries({ older: '--era legacy', newer: [] })) {
      await shell.ok(`connect --name ${name}`, era, '--', fixtureServer, 'taskless');
      await shell.fails(
        2,
        /cannot run as a task on this server, so it was not called/,
        'tools/call count --task',
      );
      assert.equal(await shell.ok('tools/call count'), '1');
    }
    await shell.fails(2, /needs protocol 2026-07-28/, 'tasks/update x --session older');
  });
});
