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

/** The command that connects a server. */
export interface Surroundings {
  /** On Windows it must ignore case in names, as `process.env` does. */
  env: NodeJS.ProcessEnv;
  warn(text: string): void;
  /** Nothing if there is no terminal to ask on. */
  askInput(input: Input): Promise<string | undefined>;
}

const patterns = {
  braced: /\$\{([^}]+)\}/g,
  bare: /\$(?:\{([^}]+)\}|([A-Za-z_]\w*))/g,
  tagged: /\{((?:env|file):[^}]+)\}/g,
  none: /(?!)/g,
};

/** Only a running editor knows these. */
const editorsOwn = /^(config|command|input|workspaceFolder|extensionInstallFolder):/;

/** Fills in the variables of one entry, as its file's own program does. */
export class Variables {
  private readonly answers = new Map<string, string>();
  private readonly warned = new Set<string>();

  constructor(
    private readonly entry: Entry,
    private readonly around: Surroundings,
  ) {}

  /** A message that points at this text in the entry. */
  about(what: string, near?: string): string {
    const { file, name } = this.entry;
    return `${file}:${this.entry.lineOf(near)}: the server "${name}" ${what}`;
  }

  /** `isValue` is for a variable's value or a header. */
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

  private async valueOf(inner: string, whole: string, isValue: boolean): Promise<string> {
    const { workspace, supplied, dialect, inputs, file } = this.entry;
    if (dialect.variables === 'tagged' && inner.startsWith('file:'))
      return this.read(resolve(dirname(file), expandHome(inner.slice('file:'.length))), whole).trim();
    const input = inputs.findLast(({ id }) => inner === `input:${String(id)}`);
    if (input) return this.answerTo(input, whole);
    if (inner.startsWith('input:'))
      throw usage(this.about(`uses ${whole}, which "inputs" does not define.`, whole));
    if (editorsOwn.test(inner)) throw this.onlyInEditor(whole);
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
    const [, prefix, name, fallback] =
      /^(env:)(.+?)(?::-(.*))?$/s.exec(inner) ?? /^()(\w+)(?::-(.*))?$/s.exec(inner) ?? [];
    // Anything else, such as a shell's ${1%.txt}, is text.
    if (!name) return whole;
    const value = this.around.env[name];
    if (fallback !== undefined) return value || fallback;
    if (value !== undefined) return value;
    if (dialect.unset === 'error')
      throw usage(this.about(`needs the variable ${name}, which is not set. Export it first.`, whole));
    // VS Code knows ${env:NAME} alone. Gemini CLI takes a second look at values and headers, which empties it.
    const isEmptied = dialect.unset === 'empty' ? prefix !== '' : dialect.variables === 'bare' && isValue;
    const outcome = isEmptied ? 'is left empty' : 'stays as it is written';
    if (!this.warned.has(name))
      this.around.warn(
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
    // A default may have variables, even this very one.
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
    const answer = (await this.around.askInput(input)) ?? input.preset;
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
