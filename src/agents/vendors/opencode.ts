import { join } from 'node:path';
import type { Adapter } from '../adapter';
import { pluginFiles, pluginLoader, pluginUrl, publishedReports } from '../plugins/installed';
import type { Account } from '../subject';

const loaderFile = ({ home, env }: Account): string =>
  join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'opencode', 'plugins', 'termspan.js');

export const opencode: Adapter = {
  id: 'opencode',
  title: 'OpenCode',
  program: 'opencode',
  recognise: { path: /(^|\/)\.?opencode(\.exe)?$/ },
  launch: {
    args: {
      prompt: ['--prompt={prompt}'],
      model: ['--model={model}'],
      continue: ['--continue'],
      resume: ['--session={id}'],
      fork: ['--session={id}', '--fork'],
    },
    titlesOff: { env: { OPENCODE_DISABLE_TERMINAL_TITLE: '1' } },
    uncheckedVariables: ['OPENCODE_PERMISSION'],
  },
  connect: {
    files: pluginFiles,
    plugin: 'opencode-plugin.mjs',
    environment: {
      setting: 'termspan.opencode.autoConnect',
      variable: 'OPENCODE_CONFIG_CONTENT',
      value: (installation) => JSON.stringify({ plugin: [pluginUrl(installation)] }),
      asks: false,
    },
    registration: (account) => ({ file: loaderFile(account), sign: /./ }),
    setUp: (installation, account) => ({ connect: [pluginLoader(installation, loaderFile(account))] }),
  },
  observe: { current: publishedReports },
};
