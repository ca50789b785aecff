import { quietTools } from '../../agents/definition';
import type { Change } from './changes';

/** Where a step's changes go and what they are, as the user reads them before agreeing. */
export function describeChanges(changes: Change[], userFolder: string): { where: string; what: string } {
  const short = (text: string): string => text.replaceAll(userFolder, '~');
  return {
    where: short([...new Set(changes.map(placeOf))].join(', ')),
    what: short(changes.map(contentOf).join('; ')),
  };
}

function placeOf(change: Change): string {
  if (change.kind === 'setting') return 'your settings';
  return change.kind === 'command' ? 'its own command' : change.file;
}

function contentOf(change: Change): string {
  switch (change.kind) {
    case 'setting':
      return `"${change.key}": ${JSON.stringify(change.value)}`;
    case 'command':
      return [change.program, ...change.args].join(' ');
    case 'file':
      return `A new file that allows ${quietTools.join(' and ')}`;
    case 'toml': {
      const spell = (value: string | string[]): string =>
        typeof value === 'string' ? `"${value}"` : `[${value.map(spell).join(', ')}]`;
      const keys = Object.entries(change.values).map(([key, value]) => `${key} = ${spell(value)}`);
      return `[${change.table.join('.')}] ${keys.join(', ')}`;
    }
  }
}
