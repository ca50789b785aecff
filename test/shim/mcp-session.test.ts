import assert from 'node:assert/strict';
import { McpSession } from '../../src/shim/mcp-session';

describe("the shim's MCP session", () => {
  it('announces changes only for the lists that the agent has fetched', () => {
    const session = new McpSession();
    session.handle({ jsonrpc: '2.0', id: 0, method: 'initialize' });
    for (const method of ['tools/list', 'tools/call', 'constructor'])
      session.answered({ jsonrpc: '2.0', id: 1, method });
    assert.deepEqual(
      session.listsChanged().map(({ method }) => method),
      ['notifications/tools/list_changed'],
    );
  });
});
