// The text that describes changed files to the user.
import { plainLine } from '../base/text';
import { type Change, doubtWords } from './changes';
import type { ChangeSet } from './scopes';
import { basisWords, skippedWords } from './summary';
import { hasSameContent, maxFileMiB, type Version } from './version';

const kindWords: Record<Change['kind'], string> = {
  text: '',
  binary: 'binary',
  large: 'large',
  link: 'link',
  filtered: 'filtered',
  missing: 'not stored',
};

const isModeOnly = ({ status, before, after }: Change): boolean =>
  status === 'modified' && hasSameContent(before, after);

/** As in "+3 −1 · renamed from a.ts". */
export function factsOfChange(change: Change): string[] {
  const { status, from, kind, added, removed, doubt } = change;
  const facts = [
    doubt && 'maybe not its own',
    added !== undefined && !isModeOnly(change) && `+${added} −${removed}`,
    status !== 'modified' && (from === undefined ? status : `renamed from ${plainLine(from)}`),
    kindWords[kind],
    isModeOnly(change) && 'permissions',
  ];
  return facts.flatMap((fact) => fact || []);
}

/** The placeholder that a diff shows for a version whose content cannot be shown as text. */
export function standInFor(version: Version, kind: Change['kind']): string {
  if (version.is === 'absent') return '';
  if (version.is === 'link')
    return `Symbolic link to ${plainLine(String(Buffer.from(version.target, 'latin1')))}\n`;
  const size = `${version.size.toLocaleString('en')} bytes`;
  if (version.is === 'file')
    return `${kind === 'binary' ? 'Binary file' : 'File'} of ${size}, SHA-256 ${version.hash.slice(0, 12)}\n`;
  if (version.why === 'large')
    return `Large file of ${size}. A checkpoint keeps none over ${maxFileMiB} MB.\n`;
  return version.why === 'missing'
    ? 'The repository lacks this content.\n'
    : `File of ${size} that git filters, as LFS does.\n`;
}

/** Remarks on what a diff cannot show by itself, one a line. Empty if there are none. */
export function remarksOn({ changes, basis, skipped, problem }: ChangeSet, maxShown: number): string {
  const notKept = skippedWords(skipped);
  const lines = [
    problem && `There is no checkpoint of its last turn. ${problem}`,
    basis && basisWords[basis],
    notKept && `${notKept}.`,
    changes.length > maxShown && `Only the first ${maxShown} of ${changes.length} files are shown.`,
    ...changes
      .slice(0, maxShown)
      .flatMap((change) => [
        change.doubt && `${plainLine(change.path)} may be someone else's: ${doubtWords[change.doubt]}.`,
        isModeOnly(change) && `${plainLine(change.path)} has only had its permissions changed.`,
      ]),
  ];
  return lines.flatMap((line) => (line ? `${line}\n` : [])).join('');
}
