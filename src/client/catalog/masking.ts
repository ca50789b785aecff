import { isObject, type JsonObject } from '../../base/json';

const mask = '***';
const secretName = /key|token|secret|pass|pwd|auth|credential|cookie|bearer|header/i;
const secretPair = new RegExp(
  String.raw`((?:${secretName.source})[\w.-]{0,100}["']?(?:=|: ?)["']?)(?!//)((?:Bearer |Basic )?[^\s&;"']+)`,
  'gi',
);
/** It only says where a secret comes from. */
const reference = /^(Bearer )?(\$\{[\w:-]+\}|\{env:\w+\})$/;
const tokenLike =
  /\b(sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|AKIA|eyJ)[\w.-]{12,}|\b(?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]{32,}/gi;

const maskValue = (value: unknown): string =>
  typeof value === 'string' && reference.test(value) && !value.includes(':-') ? value : mask;

/** An address or an argument, less its password, its query's values and whatever looks like a token. */
export function maskText(text: string): string {
  return text
    .replace(/(:\/\/)[^/\s]*@/g, `$1${mask}@`)
    .replace(/([?&][^=&\s]{1,100}=)([^&\s]*)/g, (_, key: string, value: string) => key + maskValue(value))
    .replace(secretPair, (_, key: string, value: string) => key + maskValue(value))
    .replace(tokenLike, mask);
}

export function maskWords(words: unknown[]): string[] {
  const texts = words.map(String);
  return texts.map((word, at) => {
    const before = texts[at - 1] ?? '';
    return /^-[\w-]+$/.test(before) && (secretName.test(before) || before === '-H') && !word.startsWith('-')
      ? maskValue(word)
      : maskText(word);
  });
}

export function maskFields(fields: JsonObject, all = false): JsonObject {
  const masked = Object.entries(fields).map(([key, value]): [string, unknown] => {
    const secret =
      all ||
      ((secretName.test(key) || /^(env|environment|settings)$/.test(key)) && !/^env_|_env_var$/.test(key));
    if (isObject(value)) return [key, maskFields(value, secret)];
    if (secret) return [key, maskValue(value)];
    return [
      key,
      Array.isArray(value) ? maskWords(value) : typeof value === 'string' ? maskText(value) : value,
    ];
  });
  return Object.fromEntries(masked);
}
