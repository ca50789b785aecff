import * as z from 'zod';
import { severities } from '../ports/editor';
import { defineEditorTool, pathArgument } from './define';
import { baseFolders, locate } from './paths';

export const getEditorContext = defineEditorTool({
  name: 'get_editor_context',
  toolset: 'inspect',
  description:
    "See what the user is looking at: the window's folders, the active file with its selected text, and the open files.",
  input: {},
  run: async (_args, { editor }) => ({ folders: editor.folders(), ...editor.context() }),
});

/** More would not fit in a result. */
const maxDiagnostics = 500;

export const getDiagnostics = defineEditorTool({
  name: 'get_diagnostics',
  toolset: 'inspect',
  description:
    "Get the editor's errors and warnings, errors first. Many languages report only on open files.",
  input: {
    path: pathArgument.optional().describe('A file or folder; default: all'),
    severity: z.enum(severities).default('hint').describe('The least serious to include'),
  },
  async run(args, { editor, caller }) {
    const path = args.path && (await locate(args.path, baseFolders(caller, editor))).path;
    const rank = (severity: (typeof severities)[number]): number => severities.indexOf(severity);
    const found = editor.diagnostics(path).filter(({ severity }) => rank(severity) <= rank(args.severity));
    return {
      diagnostics: found.sort((a, b) => rank(a.severity) - rank(b.severity)).slice(0, maxDiagnostics),
      total: found.length,
    };
  },
});
