import { type Command, type Commands, flagsOf, publicCommands, usageOf } from './declaration';
import type { Flag } from './flags';

export function overview(commands: Commands): string {
  return [
    'Usage: termspan COMMAND [OPTIONS]',
    columns(publicCommands(commands).map(([name, { summary }]) => [name, summary])),
    '"termspan COMMAND --help" gives options and examples.\n' +
      'Exit status: 0 success, 1 failed, 2 bad usage, 3 no connection, 4 authorisation needed, 130 interrupted.',
  ].join('\n\n');
}

export function helpOn(name: string, command: Command): string {
  const { summary, examples, takesServerCommand } = command;
  const flags = flagsOf(command).map(flagRow);
  return [
    `Usage: termspan ${usageOf(name, command)}${flags.length > 0 ? ' [OPTIONS]' : ''}${takesServerCommand ? ' [-- COMMAND]' : ''}`,
    `${summary}.`,
    ...(flags.length > 0 ? [`Options:\n${columns(flags)}`] : []),
    ...(examples ? [`Examples:\n  ${examples.join('\n  ')}`] : []),
  ].join('\n\n');
}

function flagRow({
  name,
  value,
  isValueOptional,
  isRepeatable,
  help,
}: Flag & { name: string }): [string, string] {
  const shownValue = isValueOptional ? `[${value}]` : (value ?? '');
  return [`--${name} ${shownValue}`.trimEnd(), isRepeatable ? `${help}; can be repeated` : help];
}

export function columns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join('\n');
}
