import { homedir } from 'node:os';
import { basename, dirname, resolve, sep } from 'node:path';
import { usage } from '../../base/failure';
import { asString, isObject, type JsonObject } from '../../base/json';
import { expandHome } from '../../system/paths';
import { type Entry, readingProblem, readText } from './files';

/** One of VS Code's `inputs`. */
export interface Input {
  label: string;
  preset?: string;
  choices?: string[];
  isSecret: boolean;
}

/** What the command that connects a server supplies: its environment, and ways to reach the user. */
export interface ConnectContext {
  /** On Windows this must ignore the case of names, as `process.env` does. */
  env: NodeJS.ProcessEnv;
  warn(text: string): void;
  /** Returns undefined if there is no terminal to ask on. */
  askInput(input: Input): Promise<string | undefined>;
}

const patterns = {
  braced: /\$\{([^}]+)\}/g,
  bare: /\$(?:\{([^}]+)\}|([A-Za-z_]\w*))/g,
  tagged: /\{((?:env|file):[^}]+)\}/g,
  none: /(?!)/g,
};

/** Only a running editor knows the values of these variables. */
const editorOnly = /^(config|command|input|workspaceFolder|extensionInstallFolder):/;

/**
 * Fills in the variables of one entry, by the rules of the program that owns its file. The rules follow VS Code
 * 1.139, Gemini CLI 0.72 and OpenCode 1.19, among others.
 */
export class Variables {
  private readonly answers = new Map<string, string>();
  private readonly warned = new Set<string>();

  constructor(
    private readonly entry: Entry,
    private readonly context: ConnectContext,
  ) {}

  /** A message about this server, with its file and the line on which the text `near` appears. */
  about(what: string, near?: string): string {
    const { file, name } = this.entry;
    return `${file}:${this.entry.lineOf(near)}: the server "${name}" ${what}`;
  }

  /** Replaces the variables in a text. `isValue` says that the text is a value in `env` or in `headers`. */
  async fill(text: string, isValue = false): Promise<string> {
    let filled = '';
    let end = 0;
    for (const match of text.matchAll(patterns[this.entry.dialect.variables])) {
      const [whole, braced, bare] = match;
      filled += text.slice(end, match.index) + (await this.valueOf(braced ?? bare ?? '', whole, isValue));
      end = match.index + whole.length;
    }
    return filled + text.slice(end);
  }

  read(path: string, near: string): string {
    try {
      return readText(path);
    } catch (error) {
      throw usage(this.about(`needs a file that cannot be read: ${readingProblem(path, error)}`, near));
    }
  }

  /** `whole` is a variable as it is written, such as "${env:HOME}", and `inner` is its name, such as "env:HOME". */
  private async valueOf(inner: string, whole: string, isValue: boolean): Promise<string> {
    const { workspace, supplied, dialect, inputs, file } = this.entry;
    if (dialect.variables === 'tagged' && inner.startsWith('file:'))
      return this.read(resolve(dirname(file), expandHome(inner.slice('file:'.length))), whole).trim();
    const input = inputs.findLast(({ id }) => inner === `input:${String(id)}`);
    if (input) return this.answerTo(input, whole);
    if (inner.startsWith('input:'))
      throw usage(this.about(`uses ${whole}, which "inputs" does not define.`, whole));
    if (editorOnly.test(inner)) throw this.onlyInEditor(whole);
    const builtIn = new Map([
      ['workspaceFolder', workspace],
      ['workspaceRoot', workspace],
      ['workspaceFolderBasename', basename(workspace)],
      ['userHome', homedir()],
      ['pathSeparator', sep],
      ['/', sep],
      ...Object.entries(supplied),
    ]).get(inner);
    if (builtIn !== undefined && whole.startsWith('${')) return builtIn;
    return this.fromEnvironment(inner, whole, isValue);
  }

  private fromEnvironment(inner: string, whole: string, isValue: boolean): string {
    const { dialect } = this.entry;
    const [, prefix, name, fallback] =
      /^(env:)(.+?)(?::-(.*))?$/s.exec(inner) ?? /^()(\w+)(?::-(.*))?$/s.exec(inner) ?? [];
    // Anything else, such as a shell's ${1%.txt}, is not a variable and stays as it is.
    if (!name) return whole;
    const value = this.context.env[name];
    if (fallback !== undefined) return value || fallback;
    if (value !== undefined) return value;
    if (dialect.unset === 'error')
      throw usage(this.about(`needs the variable ${name}, which is not set. Export it first.`, whole));
    // VS Code expands only the form ${env:NAME}, so only that form becomes empty. Gemini CLI expands `env` and
    // `headers` a second time, and that pass empties a variable that is not set.
    const isEmptied = dialect.unset === 'empty' ? prefix !== '' : dialect.variables === 'bare' && isValue;
    const outcome = isEmptied ? 'is left empty' : 'stays as it is written';
    if (!this.warned.has(name))
      this.context.warn(
        this.about(
          `uses the variable ${name}, which is not set. It ${outcome}, as in ${dialect.program}.`,
          whole,
        ),
      );
    this.warned.add(name);
    return isEmptied ? '' : whole;
  }

  private async answerTo(
    { id, type, description, password, options, default: preset }: JsonObject,
    whole: string,
  ): Promise<string> {
    if (type === 'command') throw this.onlyInEditor(whole);
    const known = this.answers.get(whole);
    if (known !== undefined) return known;
    // The input's default may hold variables, even this very one. This placeholder ends that recursion.
    this.answers.set(whole, whole);
    const choices = Array.isArray(options)
      ? options.map((option: unknown) => String(isObject(option) ? option.value : option))
      : undefined;
    const input = {
      label: asString(description) ?? String(id),
      preset: typeof preset === 'string' ? await this.fill(preset) : undefined,
      choices,
      isSecret: password === true,
    };
    const answer = (await this.context.askInput(input)) ?? input.preset;
    if (answer === undefined)
      throw usage(
        this.about(
          `asks for ${whole}, which has no default. Connect from a terminal, or use \${env:NAME} instead.`,
          whole,
        ),
      );
    this.answers.set(whole, answer);
    return answer;
  }

  private onlyInEditor(whole: string): Error {
    return usage(
      this.about(`uses ${whole}, which only its editor can fill in. Use \${env:NAME} instead.`, whole),
    );
  }
}
