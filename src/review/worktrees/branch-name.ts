const maxWords = 5;
const maxChars = 40;

/**
 * A name for a new branch, from the first words of its task. It differs from each name in `taken`, and from their
 * folders, such as "fix" for "fix/login".
 */
export function branchNameFor(task: string, taken: string[]): string {
  const words = task.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['agent'];
  const stem = [...words.slice(0, maxWords).join('-')].slice(0, maxChars).join('').replace(/-$/, '');
  const isTaken = (name: string): boolean =>
    taken.some((one) => `${one.toLowerCase()}/`.startsWith(`${name}/`));
  let name = stem;
  for (let number = 2; isTaken(name); number++) name = `${stem}-${number}`;
  return name;
}
