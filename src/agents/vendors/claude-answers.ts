// How the PermissionRequest hook of Claude Code 2.1.358 states a request, and how it takes the answer.
import { asObject, asObjects, type JsonObject } from '../../base/json';
import type { Answering } from '../adapter';
import { callOf, optionsIn, type Reply, type Request } from '../request';

function read({ tool_name: tool, tool_input, agent_id }: JsonObject): Request | undefined {
  // A background subagent's prompt does not appear until its hook has ended.
  if (agent_id || typeof tool !== 'string') return undefined;
  const input = asObject(tool_input);
  const { file_path: path, old_string: from, new_string: to, content, plan } = input;
  if (tool === 'AskUserQuestion') {
    const questions = asObjects(input.questions).map(({ question, options, multiSelect }) => ({
      text: String(question),
      options: optionsIn(options),
      isMultiple: multiSelect === true,
      takesText: true,
    }));
    return questions.length > 0 ? { kind: 'questions', questions } : undefined;
  }
  if (tool === 'ExitPlanMode') return typeof plan === 'string' ? { kind: 'plan', text: plan } : undefined;
  if (tool === 'Edit' && typeof path === 'string' && typeof from === 'string' && typeof to === 'string')
    return { kind: 'edit', path, replacements: [{ from, to, isEverywhere: input.replace_all === true }] };
  if (tool === 'Write' && typeof path === 'string' && typeof content === 'string')
    return { kind: 'write', path, text: content };
  return callOf(tool, input);
}

function decisionFor({ tool_name: tool, tool_input }: JsonObject, reply: Reply): JsonObject {
  const input = asObject(tool_input);
  switch (reply.is) {
    case 'allow':
      // For a plan, Claude Code ignores an allow that has no `updatedInput`.
      return { behavior: 'allow', ...(tool === 'ExitPlanMode' && { updatedInput: input }) };
    case 'deny':
      // With no reason the turn ends, as it does at "No" in the terminal.
      return reply.reason
        ? { behavior: 'deny', message: `The user denied this, and said: ${reply.reason}` }
        : { behavior: 'deny', message: 'The user denied this.', interrupt: true };
    case 'answers': {
      const answers = asObjects(input.questions).map(
        ({ question }, at) => [String(question), reply.answers[at]?.join(', ')] as const,
      );
      return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(answers) } };
    }
  }
}

export const claudeAnswers: Answering = {
  read,
  print: (input, reply) => ({
    hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: decisionFor(input, reply) },
  }),
  // With -p or the SDK there is no prompt, and a hook that waits would hold up the turn.
  hasPrompt: ({ CLAUDE_CODE_ENTRYPOINT: entry = 'cli' }) => !entry.startsWith('sdk'),
  outlivesPrompt: true,
};
