// The adapter for OpenCode. The behaviour that it relies on is that of version 1.19.5. The state comes from Termspan's
// plugin, in ../plugins/opencode.ts.
import { join } from 'node:path';
import { asNumber, asObject, asObjects, asString, type JsonObject } from '../../base/json';
import type { Adapter } from '../adapter';
import type { Past } from '../past';
import { pluginFiles, pluginLoader, pluginUrl, publishedReports } from '../plugins/installed';
import { callOf, optionsIn, type Request } from '../request';
import type { Account } from '../subject';

const loaderFile = ({ home, env }: Account): string =>
  join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'opencode', 'plugins', 'termspan.js');

/** The hook's input is OpenCode's own event, which our plugin passes on. */
function readRequest({ type, questions, permission, patterns, metadata }: JsonObject): Request {
  if (type === 'question.asked')
    return {
      kind: 'questions',
      questions: asObjects(questions).map(({ question, options, multiple, custom }) => ({
        text: String(question),
        options: optionsIn(options),
        isMultiple: multiple === true,
        takesText: custom !== false,
      })),
    };
  const input = asObject(metadata);
  const { filepath: path, diff } = input;
  if (typeof path === 'string' && typeof diff === 'string') return { kind: 'patch', path, text: diff };
  return callOf(String(permission), input.command ? input : { patterns, ...input });
}

function parseSessions(output: string): Past[] {
  return asObjects(JSON.parse(output)).map(({ id, title, directory, time_updated }) => ({
    id,
    title: asString(title),
    cwd: asString(directory),
    at: asNumber(time_updated),
  }));
}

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
  observe: {
    variables: ['XDG_CONFIG_HOME', 'XDG_DATA_HOME'],
    heldAt: 'UserPromptSubmit',
    current: publishedReports,
  },
  answer: { read: readRequest, print: (_input, reply) => reply },
  past: {
    root: ({ home, env }) =>
      join(env.XDG_DATA_HOME ?? join(home, '.local', 'share'), 'opencode', 'opencode.db'),
    // The database is queried because "opencode session list" shows only the project that it is run in.
    args: (max) => [
      'db',
      '--format=json',
      `select id, title, directory, time_updated from session where parent_id is null and time_archived is null order by time_updated desc limit ${max}`,
    ],
    parse: parseSessions,
  },
  escapes: 2,
};
