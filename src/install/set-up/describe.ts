import type { TomlEdit } from '../../agents/adapter';
import type { Change } from './changes';

/** Where a step's changes go and what they are, as the user reads them before agreeing. */
export function describeChanges(changes: Change[], userFolder: string): { where: string; what: string } {
  const short = (text: string): string => text.replaceAll(userFolder, '~');
  return {
    where: short([...new Set(changes.map(placeOf))].join(', ')),
    what: short(merged(changes).map(contentOf).join('; ')),
  };
}

/** Edits that set the same keys in sibling tables are shown as one edit, of [parent.{one,other}]. */
function merged(changes: Change[]): Change[] {
  const edits = changes.filter((change) => change.kind === 'toml');
  const [first] = edits;
  const shape = ({ table, values }: TomlEdit): string => JSON.stringify([table.slice(0, -1), values]);
  if (!first || changes.length < 2 || edits.length < changes.length) return changes;
  if (edits.some((edit) => shape(edit) !== shape(first))) return changes;
  const names = edits.map(({ table }) => table.at(-1)).join(',');
  return [{ ...first, table: first.table.with(-1, `{${names}}`) }];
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
      return `A new file that ${change.purpose}`;
    case 'json': {
      const added = typeof change.value === 'string' ? `"${change.value}"` : 'an entry';
      return change.inList ? `${added} in ${change.path.join('.')}` : change.path.join('.');
    }
    case 'toml': {
      const spell = (value: string | string[]): string =>
        typeof value === 'string' ? `"${value}"` : `[${value.map(spell).join(', ')}]`;
      const keys = Object.entries(change.values).map(([key, value]) => `${key} = ${spell(value)}`);
      return `[${change.table.join('.')}] ${keys.join(', ')}`;
    }
  }
}
