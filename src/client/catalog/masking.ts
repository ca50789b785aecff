// Hides the secrets in a server's definition before it is shown.
import { isObject, type JsonObject } from '../../base/json';

const mask = '***';
const secretName = /key|token|secret|pass|pwd|auth|credential|cookie|bearer|header/i;
const secretPair = new RegExp(
  String.raw`((?:${secretName.source})[\w.-]{0,100}["']?(?:=|: ?)["']?)(?!//)((?:Bearer |Basic )?[^\s&;"']+)`,
  'gi',
);
/** A reference to a variable only says where a secret comes from, so it is safe to show. */
const reference = /^(Bearer )?(\$\{[\w:-]+\}|\{env:\w+\})$/;
const tokenLike =
  /\b(sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|AKIA|eyJ)[\w.-]{12,}|\b(?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]{32,}/gi;

const maskValue = (value: unknown): string =>
  typeof value === 'string' && reference.test(value) && !value.includes(':-') ? value : mask;

/** Masks an address or an argument: its password, the values in its query, and whatever looks like a token. */
export function maskText(text: string): string {
  return text
    .replace(/(:\/\/)[^/\s]*@/g, `$1${mask}@`)
    .replace(/([?&][^=&\s]{1,100}=)([^&\s]*)/g, (_, key: string, value: string) => key + maskValue(value))
    .replace(secretPair, (_, key: string, value: string) => key + maskValue(value))
    .replace(tokenLike, mask);
}

/** Masks a command line, including the word after a flag such as --api-key or -H. */
export function maskWords(words: unknown[]): string[] {
  const texts = words.map(String);
  return texts.map((word, at) => {
    const before = texts[at - 1] ?? '';
    return /^-[\w-]+$/.test(before) && (secretName.test(before) || before === '-H') && !word.startsWith('-')
      ? maskValue(word)
      : maskText(word);
  });
}

/** Masks the fields of an entry. With `masksAll`, every value counts as a secret. */
export function maskFields(fields: JsonObject, masksAll = false): JsonObject {
  return Object.fromEntries(
    Object.entries(fields).map(([key, value]) => [key, maskField(value, masksAll || holdsSecrets(key))]),
  );
}

function holdsSecrets(key: string): boolean {
  // Fields such as env_http_headers and bearer_token_env_var hold only the names of variables.
  if (/^env_|_env_var$/.test(key)) return false;
  return secretName.test(key) || /^(env|environment|settings)$/.test(key);
}

function maskField(value: unknown, isSecret: boolean): unknown {
  if (isObject(value)) return maskFields(value, isSecret);
  if (isSecret) return maskValue(value);
  if (Array.isArray(value)) return maskWords(value);
  return typeof value === 'string' ? maskText(value) : value;
}
