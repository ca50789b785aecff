import { catalog } from '../tools/catalog';
import { serverInfo } from '../wire/protocol';
import { exitCodes, usage } from '../base/failure';
import { manual, type Page } from './manual';

export async function run(args: string[], name: string): Promise<number> {
  const topic = ['help', '--help', '-h'].includes(name) ? args.find((arg) => !arg.startsWith('-')) : name;
  process.stdout.write(`${textOn(topic)}\n`);
  return exitCodes.ok;
}

function textOn(topic: string | undefined): string {
  if (topic === '--version' || topic === '-v') return serverInfo.version;
  if (topic === 'tools')
    return table(catalog.map(({ name, toolset, description }) => [name, `[${toolset}] ${description}`]));
  if (topic === undefined) {
    const commands = table(Object.entries(manual).map(([name, { summary }]) => [name, summary]));
    return `Usage: termspan COMMAND [OPTIONS]\n\n${commands}\n\n"termspan COMMAND --help" gives options and examples.\nExit status: 0 success, 1 failed, 2 bad usage, 3 no connection, 4 authorisation needed, 130 interrupted.`;
  }
  const page = Object.hasOwn(manual, topic) ? manual[topic] : undefined;
  if (!page) throw usage(`There is no command "${topic}". See "termspan help".`);
  return describe(topic, page);
}

function describe(name: string, { usage, summary, options, examples }: Page): string {
  return [
    `Usage: termspan ${name} ${usage}`.trim(),
    `${summary}.`,
    ...(options ? [`Options:\n${table(Object.entries(options))}`] : []),
    ...(examples ? [`Examples:\n  ${examples.join('\n  ')}`] : []),
  ].join('\n\n');
}

function table(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join('\n');
}
