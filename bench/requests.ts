import { waitFor } from '../scripts/wait';
import { manners } from '../test/support/agents';
import { report } from './measure';

/** Termspan's tools in a request to a model. Codex has them under one namespace, and Gemini CLI under a prefix. */
export function termspanTools({ body }) {
  return body.tools
    .flatMap((tool) => tool.functionDeclarations ?? tool)
    .filter(({ name }) => /termspan/.test(name));
}

/** What connecting Termspan adds to each request of the agents that send every tool, with no tmux server. */
export async function benchRequests({ window, model }) {
  await window.command('termspan.connectAgents');
  await window.pick(/^Connect Gemini CLI/);
  await window.press('Run');
  await window.toast('Gemini CLI is connected').waitFor();
  for (const [id, title] of Object.entries({ codex: 'Codex', gemini: 'Gemini CLI' })) {
    const prompt = `size ${id}`;
    model.scripts.set(prompt, []);
    await window.command('termspan.newAgent', id);
    await window.maximisePanel();
    await window.connected(manners[id].ready);
    await window.tell(prompt);
    const request = await waitFor('its request', () =>
      model.requests.find(({ word, tools }) => word === prompt && tools.length > 0),
    );
    const text = JSON.stringify(termspanTools(request));
    if (!text.includes('start_agent')) throw new Error(`${title} has not sent Termspan's tools.`);
    report(`Termspan's tools in a request of ${title}`, Buffer.byteLength(text) / 1000, 'KB', { most: 12 });
    await window.reset();
  }
}
