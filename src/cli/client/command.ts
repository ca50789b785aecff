import { exitCodes, Failure, usage } from '../../base/failure';
import { asObjects, type JsonObject } from '../../base/json';
import { askDaemon } from '../../client/daemon/link';
import type { CommandRequest, ServerSpec } from '../../client/requests';
import type { Commands, Invocation } from '../declaration';
import { Console } from './console';
import { requestOf } from './request';

/** The servers that this command has started for itself, until each has exited. */
const closings: Promise<void>[] = [];

/**
 * Runs the commands that reach a server or the daemon. A call in an open session must start fast, so the SDK
 * and the catalogs are imported only where they are needed.
 */
export async function run(invocation: Invocation, commands: Commands): Promise<number> {
  const console = new Console(invocation.flags.format === 'json');
  try {
    return await (invocation.wantsHelp
      ? describeCall(invocation, commands, console)
      : printResult(invocation, console));
  } finally {
    await Promise.all(closings);
  }
}

async function printResult(invocation: Invocation, console: Console): Promise<number> {
  const { name, flags } = invocation;
  try {
    const saving = flags.output === undefined ? undefined : await import('./saving');
    saving?.assertWritable(flags.output ?? '');
    const result =
      name === 'tools/get' ? await toolNamed(invocation, console) : await resultOf(invocation, console);
    const isTask = flags.task && !result.content;
    if (saving && isTask) console.warn('A task has nothing to save yet. Give --output to tasks/result.');
    const isSaved = saving && result.isError !== true && !isTask;
    if (isSaved) await saving.saveAndPrint(name, result, flags.output ?? '', console);
    else console.print(name, result);
    return result.isError === true || console.declined ? exitCodes.failed : exitCodes.ok;
  } catch (error) {
    const serverError = Failure.serverErrorOf(error);
    if (!serverError) throw error;
    console.printError(Failure.messageOf(error), serverError);
    return Failure.statusOf(error);
  }
}

/** Answers "tools/call TOOL --help". With no server to ask, it prints the command's own help instead. */
async function describeCall(invocation: Invocation, commands: Commands, console: Console): Promise<number> {
  try {
    console.print('tools/get', await toolNamed(invocation, console));
    return exitCodes.ok;
  } catch (error) {
    if (Failure.statusOf(error) !== exitCodes.noConnection) throw error;
    console.warn(`The tool cannot be described. ${Failure.messageOf(error)}`);
    return (await import('../help')).run({ ...invocation, words: [invocation.name] }, commands);
  }
}

async function toolNamed(invocation: Invocation, console: Console): Promise<JsonObject> {
  const [wanted] = invocation.words;
  const { tools } = await resultOf({ ...invocation, name: 'tools/list', words: [] }, console);
  const tool = asObjects(tools).find(({ name }) => name === wanted);
  if (!tool)
    throw new Failure(exitCodes.failed, `The server lists no tool "${wanted}". See "termspan tools/list".`);
  return tool;
}

async function resultOf(invocation: Invocation, console: Console): Promise<JsonObject> {
  const { name, flags, words, serverCommand } = invocation;
  const request = await requestOf(invocation, console);
  const specOf = async (target: string | undefined, window = flags.window): Promise<ServerSpec> =>
    (await import('./server-spec')).specOf(target, { ...invocation, flags: { ...flags, window } }, console);
  const once = async (server: ServerSpec): Promise<JsonObject> =>
    (await import('../../client/direct/one-shot')).runOnce(server, request, console, closings);

  const target = name === 'connect' ? words[0] : (flags.server ?? editorIfMeant(request));
  if (name === 'connect' || target !== undefined || serverCommand.length > 0)
    request.server = await specOf(target);
  else if (flags.relogin ?? flags.config ?? flags.header)
    throw usage('That option needs a server to connect to: add --server, or give it to connect.');
  console.listenForInterrupt();
  if (request.server && name !== 'connect') return once(request.server);
  const reply = await askDaemon(request, console);
  return 'result' in reply ? reply.result : once(await specOf('editor', reply.editor.window));
}

/** The session "editor" can be used without a connect or a daemon, so it is treated as "--server editor". */
function editorIfMeant({ session, method }: CommandRequest): 'editor' | undefined {
  return session === 'editor' && !/^(disconnect|sessions|daemon)/.test(method) ? 'editor' : undefined;
}
