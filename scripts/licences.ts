import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseObject } from '../src/base/json';
import { root } from './places';

/** The licence of each package that has code in the build, given the files that went into it. */
export function licencesOf(inputs: string[]): string {
  const folders = inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []);
  const sections = [...new Set([...folders, 'node_modules/koffi'])].sort().map((folder) => {
    const read = (name: string): string => readFileSync(join(root, folder, name), 'utf8').trim();
    const { name, version, license, repository } = parseObject(read('package.json')) ?? {};
    const files = readdirSync(join(root, folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    const text =
      files.map(read).join('\n\n') ||
      `The package has no licence file. Its source: ${JSON.stringify(repository)}`;
    return `${String(name)} ${String(version)} (${String(license)})\n\n${text}\n`;
  });
  return ['Termspan includes code from these packages.\n', ...sections].join(`\n${'-'.repeat(80)}\n\n`);
}
