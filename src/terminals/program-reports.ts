import { copyOfSlice } from '../base/text';

/** What a program says about itself in an escape sequence: its title (OSC 0 or 2) or its state (OSC 7501). */
export type ProgramReport = { title: string } | { status: Record<string, string> };

const report = /\x1b\](0|2|7501);([^\x07\x1b]{0,2000})(?:\x07|\x1b\\)/g;
const unfinished = /\x1b(?:\][^\x07\x1b]{0,2010}\x1b?)?$/;
const maxUnfinishedChars = 2_020;
const maxReportsPerChunk = 100;

/** Returns a reader of one stream of output, in which a sequence may be split between chunks. */
export function reportReader(): (chunk: string) => ProgramReport[] {
  let carried = '';
  return (chunk) => {
    const text = carried + chunk;
    const matches = text.includes('\x1b]') ? [...text.matchAll(report)] : [];
    // A chunk can be 4 MB, and must not stay in memory.
    carried = copyOfSlice(unfinished.exec(text.slice(-maxUnfinishedChars))?.[0] ?? '');
    return matches
      .slice(-maxReportsPerChunk)
      .map(([, code, body = '']) => (code === '7501' ? { status: fieldsOf(body) } : { title: body }));
  };
}

/** The body has the form key=value:key=value. */
function fieldsOf(body: string): Record<string, string> {
  return Object.fromEntries(
    [...body.matchAll(/(\w+)=([^:]*)/g)].map(([, key = '', value = '']) => [key, value]),
  );
}
