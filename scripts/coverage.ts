import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createCoverageMap } from 'istanbul-lib-coverage';
import { createInstrumenter } from 'istanbul-lib-instrument';
import { root } from './places';

const gated =
  /^(base|wire|shim|bridge|git|review|roster|agents|terminals|system|install\/set-up|client)\/.*\.ts$/;
const exempt = [
  // These run inside an agent.
  /^agents\/plugins\/.*-entry\.ts$/,
  // All or much of these runs only on macOS or Windows.
  /^system\/(console-helper|windows-console|process-tree)\.ts$/,
  /^system\/processes\/(system|native|fallback|macos-kernel|windows-api)\.ts$/,
];
const leastPercent = 90;

/** What a process saves: for each file, the statements that it has run. */
type Reached = [path: string, statementIds: string[]][];

/**
 * A copy of the checkout whose gated files count their own statements, in the tests' process and in every
 * bundle alike. V8's own coverage, mapped back through a bundle, reports lines that never ran as covered.
 */
export function instrumentedCopy(): { folder: string; holds: () => boolean } {
  const folder = mkdtempSync(join(tmpdir(), 'termspan-coverage-'));
  const counts = join(folder, 'counts');
  mkdirSync(counts);
  for (const name of ['src', 'test', 'scripts', 'package.json', 'tsconfig.json', '.mocharc.json']) {
    cpSync(join(root, name), join(folder, name), { recursive: true });
  }
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'), 'junction');
  // Tests kill some processes, so counts are saved on the way as well as at the end.
  const saver = `globalThis.saveCounts ??= ((fs, file) => {
    let saved;
    const save = () => {
      const reached = Object.values(globalThis.__coverage__).map(({ path, s }) => [path, Object.keys(s).filter((id) => s[id] > 0)]);
      const text = JSON.stringify(reached);
      if (text === saved) return;
      fs.writeFileSync(file + '.tmp', text);
      fs.renameSync(file + '.tmp', file);
      saved = text;
    };
    return [process.on('exit', save), setInterval(save, 200).unref()];
  })(require('node:fs'), require('node:path').join(${JSON.stringify(counts)}, process.pid + '-' + Date.now() + '.json'));`;
  const map = createCoverageMap();
  const instrumenter = createInstrumenter({
    esModules: true,
    parserPlugins: ['typescript'],
  });
  for (const name of readdirSync(join(root, 'src'), { recursive: true, encoding: 'utf8' })) {
    const matches = (pattern: RegExp): boolean => pattern.test(name.replaceAll('\\', '/'));
    if (!matches(gated) || exempt.some(matches)) continue;
    const file = join(folder, 'src', name);
    writeFileSync(file, `${instrumenter.instrumentSync(readFileSync(file, 'utf8'), name)}\n${saver}`);
    map.addFileCoverage(instrumenter.lastFileCoverage());
  }
  const holds = (): boolean => {
    for (const name of readdirSync(counts).filter((file) => file.endsWith('.json'))) {
      const reached = JSON.parse(readFileSync(join(counts, name), 'utf8')) as Reached;
      for (const [path, ids] of reached) for (const id of ids) map.fileCoverageFor(path).s[id] = 1;
    }
    const files = map.files().map((name) => {
      const coverage = map.fileCoverageFor(name);
      const { lines, statements } = coverage.toSummary();
      return { name, percent: Math.min(lines.pct, statements.pct), missed: coverage.getUncoveredLines() };
    });
    const lowest = files
      .sort((a, b) => a.percent - b.percent)
      .filter(({ percent }, at) => at < 3 || percent < leastPercent);
    for (const { name, percent, missed } of lowest)
      console.log(`  ${percent}% of ${name}; lines not run: ${missed.join(', ')}`);
    return files.every(({ percent }) => percent >= leastPercent);
  };
  return { folder, holds };
}
