import { Worker } from 'node:worker_threads';

/** What is left of one call's time for matching. Waiting for tmux, or for other calls, is not counted. */
export interface Budget {
  ms: number;
}

export const matchingBudget = (): Budget => ({ ms: 2_000 });

const idleMs = 60_000;

/** Compiles a pattern. Python's syntax is accepted too: (?i), (?P<name>…), \A and \Z. */
export function compile(
  pattern: string,
  { regex, matchCase }: { regex: boolean; matchCase: boolean },
): RegExp {
  const [, inline = '', rest = ''] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(pattern) ?? [];
  const python: Record<string, string> = { '(?P<': '(?<', '\\A': '^', '\\Z': '$' };
  const source = regex
    ? rest.replace(/\\.|\(\?P</gs, (token) => python[token] ?? token)
    : pattern.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const flags = [...new Set((regex ? inline : '') + (matchCase ? '' : 'i'))].join('');
  try {
    return new RegExp(source, `${flags}u`);
  } catch {
    // Unicode mode refuses harmless escapes such as \- and \_.
    try {
      return new RegExp(source, flags);
    } catch (error) {
      throw new Error(`${String(error).slice(-200)}. Correct the pattern, or pass regex: false.`, {
        cause: error,
      });
    }
  }
}

// The source of the worker thread. It matches inside `vm`, whose timeout can interrupt a regular expression
// without ending the worker.
const workerSource = `
const { parentPort } = require('node:worker_threads');
const vm = require('node:vm');
const context = vm.createContext({});
const script = new vm.Script('job()');
parentPort.on('message', ({ id, patterns, text, ms }) => {
  const lines = text.split('\\n');
  const hits = [];
  context.job = () => lines.forEach((line, at) => {
    const pattern = patterns.findIndex((one) => one.test(line));
    if (pattern !== -1) hits.push(at, pattern);
  });
  const began = performance.now();
  try {
    script.runInContext(context, { timeout: Math.ceil(ms) });
    parentPort.postMessage({ id, hits, spent: performance.now() - began });
  } catch {
    parentPort.postMessage({ id, spent: ms });
  }
});`;

interface Answer {
  id: number;
  /**
   * Pairs of a line's index and a pattern's index, in one flat list. It is absent if matching did not finish.
   */
  hits?: number[];
  spent: number;
}

/** Matches lines on a thread of its own, so that no pattern can hold up anything else. */
export class Matcher {
  private worker?: Worker;
  private lastId = 0;
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  private idle?: NodeJS.Timeout;

  /** Maps the index of each matching line to the first pattern that it matches. Lines hold no line break. */
  async match(patterns: RegExp[], lines: string[], budget: Budget): Promise<Map<number, number>> {
    const found = new Map<number, number>();
    if (patterns.length === 0 || lines.length === 0) return found;
    const id = ++this.lastId;
    const { hits, spent } = await new Promise<Answer>((resolve) => {
      this.waiting.set(id, resolve);
      this.worker ??= this.start();
      this.worker.postMessage({
        id,
        patterns,
        text: lines.join('\n'),
        ms: Math.max(budget.ms, 1),
      });
    });
    this.waiting.delete(id);
    this.idle?.refresh();
    budget.ms -= spent;
    if (!hits || budget.ms <= 0)
      throw new Error('Matching took more than 2 seconds. Simplify the pattern, or search less.');
    for (let at = 0; at < hits.length; at += 2) found.set(hits[at] ?? 0, hits[at + 1] ?? 0);
    return found;
  }

  dispose(): void {
    clearTimeout(this.idle);
    void this.worker?.terminate();
    this.worker = undefined;
    for (const [id, settle] of this.waiting) settle({ id, spent: 0 });
  }

  private start(): Worker {
    this.idle = setTimeout(() => {
      if (this.waiting.size === 0) this.dispose();
    }, idleMs).unref();
    return new Worker(workerSource, {
      eval: true,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 2 },
    })
      .on('message', (answer: Answer) => this.waiting.get(answer.id)?.(answer))
      .on('error', () => this.dispose());
  }
}
