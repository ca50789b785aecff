import { join } from 'node:path';
import type { Adapter } from '../adapter';
import { pluginFiles, pluginLoader, pluginName, publishedReports } from '../plugins/installed';
import { readStateSequence } from '../state-sequence';
import type { Account } from '../subject';

const loaderFile = ({ home, env }: Account): string =>
  join(env.PI_CODING_AGENT_DIR ?? join(home, '.pi', 'agent'), 'extensions', 'termspan.js');

export const pi: Adapter = {
  id: 'pi',
  title: 'Pi',
  program: 'pi',
  recognise: { path: /(^|\/)pi(\.exe)?$|\/pi-coding-agent\/dist\/(bundle\/)?cli\.js$/ },
  launch: {
    // It refuses a flag's value after "=".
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
  observe: { sequence: readStateSequence, current: publishedReports },
};
