import { ProtocolError, type Tool } from '@modelcontextprotocol/client';
import { usage } from '../../base/failure';
import { isObject, type JsonObject } from '../../base/json';
import { unknownArguments } from '../schemas';
import { refusalIn } from '../session/gate';
import { argumentsOf } from '../values';
import { type Job, send } from './job';
import { offersTasks, resultOfOwnTask } from './tasks';

/** How long a list of tools is trusted, from a server that does not say when it changes. */
const schemasMs = 10_000;

type ToolCall = { name: string; arguments: JsonObject };

export async function callTool(job: Job): Promise<JsonObject> {
  const [name = '', ...words] = job.words;
  const tool = await toolNamed(job, name);
  const call = { name, arguments: { ...job.input, ...argumentsOf(words, tool?.inputSchema) } };
  const { unknown, known } = unknownArguments(call.arguments, tool?.inputSchema);
  if (unknown.length > 0)
    job.channel.warn(
      `${name} has no argument ${unknown.join(' or ')}, which is sent all the same. It takes ${known.join(', ') || 'none'}.`,
    );
  if (job.task && !offersTasks(job.session, tool))
    throw usage(`${name} cannot run as a task on this server, so it was not called. Leave out --task.`);
  if (!job.session.modern && !job.task && tool?.execution?.taskSupport !== 'required')
    return job.session.client.callTool({ ...call, ...job.extra }, job.options);
  job.created ??= await (job.session.modern
    ? callInModernEra(job, call)
    : send(job, 'tools/call', { ...call, task: {} }));
  const answer = job.created;
  const isTask = isObject(answer.task) && !Array.isArray(answer.content);
  if (job.task && !isTask) job.channel.warn('The server answered at once, and made no task.');
  return isTask && !job.task ? resultOfOwnTask(job, answer) : answer;
}

/**
 * In protocol 2026-07-28 the server decides which calls become tasks. A task is returned under `task`, as in
 * earlier versions.
 */
async function callInModernEra({ session, extra, options }: Job, call: ToolCall): Promise<JsonObject> {
  const outcome = await session.tasks.callTool({ ...call, ...extra }, options);
  return outcome.kind === 'task' ? { task: { ...outcome.task, resultType: undefined } } : outcome.result;
}

async function toolNamed({ session, options }: Job, name: string): Promise<Tool | undefined> {
  const known = (): Tool | undefined => session.tools?.list.find((tool) => tool.name === name);
  if (!known() || Date.now() - (session.tools?.at ?? 0) > schemasMs) {
    const listed = await session.client.listTools(undefined, options).catch((error: unknown) => {
      // Only the server's own error is ignored, because a server may run tools that it does not list.
      if (!(error instanceof ProtocolError) || refusalIn(error)) throw error;
    });
    session.tools = { list: listed?.tools ?? [], at: Date.now() };
  }
  return known();
}
