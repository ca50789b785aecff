// The adapter for Pi. The behaviour that it relies on is that of version 1.10.0. The state comes from state sequences
// and from Termspan's extension, in ../plugins/pi.ts.
import { join } from 'node:path';
import { asObject, asString } from '../../base/json';
import type { Adapter } from '../adapter';
import { anyName, assertFormat, type Excerpt, firstTyped, jsonLines, type Past, recordsIn } from '../past';
import { pluginFiles, pluginLoader, pluginName, publishedReports } from '../plugins/installed';
import { readStateSequence } from '../state-sequence';
import type { Account } from '../subject';
import { textOf } from '../wording';

const piHome = ({ home, env }: Account): string => env.PI_CODING_AGENT_DIR ?? join(home, '.pi', 'agent');
const loaderFile = (account: Account): string => join(piHome(account), 'extensions', 'termspan.js');

function readPast({ head, tail }: Excerpt): Past | undefined {
  const [session] = recordsIn(head, /"type":"session"/);
  assertFormat(session);
  const named = (text: string): string | undefined =>
    asString(recordsIn(text, /"type":"session_info"/).at(-1)?.name);
  const prompts = recordsIn(head, /"role":"user"/).map(({ message }) => textOf(asObject(message).content));
  const name = named(tail) ?? named(head);
  const title = name ?? firstTyped(prompts);
  return title
    ? { id: session.id, title, isChosen: name !== undefined, cwd: asString(session.cwd) }
    : undefined;
}

export const pi: Adapter = {
  id: 'pi',
  title: 'Pi',
  program: 'pi',
  recognise: { path: /(^|\/)pi(\.exe)?$|\/pi-coding-agent\/dist\/(bundle\/)?cli\.js$/ },
  launch: {
    // Pi refuses a flag's value after "=".
    args: {
      prompt: ['--', '{prompt}'],
      model: ['--model', '{model}'],
      continue: ['--continue'],
      resume: ['--session', '{id}'],
      browse: ['--resume'],
      fork: ['--fork', '{id}'],
    },
  },
  connect: {
    files: pluginFiles,
    plugin: 'pi-plugin.mjs',
    stateVariables: { PI_PROGRAM_STATUS: '1' },
    registration: (account) => ({ file: loaderFile(account), sign: /./ }),
    carry: ({ folder }) => ['--extension', join(folder, pluginName)],
    setUp: (installation, account) => ({ connect: [pluginLoader(installation, loaderFile(account))] }),
  },
  observe: {
    variables: ['PI_CODING_AGENT_DIR'],
    sequence: readStateSequence,
    heldAt: 'UserPromptSubmit',
    current: publishedReports,
  },
  past: {
    root: (account) => join(piHome(account), 'sessions'),
    levels: [anyName, jsonLines],
    read: readPast,
  },
};
