import { isObject } from '../base/json';

/** One line of `termspan doctor`. A window sends its own over a control link. */
export interface Finding {
  level: 'ok' | 'note' | 'fail';
  /** The part that was checked, such as "Window" or "Terminal". */
  link: string;
  text: string;
}

export function isFinding(value: unknown): value is Finding {
  return (
    isObject(value) &&
    (value.level === 'ok' || value.level === 'note' || value.level === 'fail') &&
    typeof value.link === 'string' &&
    typeof value.text === 'string'
  );
}

/** The last line of `termspan doctor --pause`. */
export const pausePrompt = 'Press Enter to close.';
