/** Hebrew, Arabic and the scripts between them. */
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const CODE_OR_ADDRESS = /```[^`]*```|`[^`]*`|\]\([^\s()]*\)|https?:\S+/g;

/**
 * Goes by most of the words. The browser's `dir="auto"` goes by the first letter, which in Arabic is often
 * that of a brand. A word with a capital may be such a name, and counts for half.
 */
export function isRightToLeft(markdown: string): boolean {
  if (!RIGHT_TO_LEFT.test(markdown)) return false;
  let lead = 0;
  for (const [word] of markdown.replace(CODE_OR_ADDRESS, ' ').matchAll(/\p{L}[\p{L}\p{M}]*/gu)) {
    if (RIGHT_TO_LEFT.test(word)) lead += 1;
    else lead -= word === word.toLowerCase() ? 1 : 0.5;
  }
  return lead > 0;
}
