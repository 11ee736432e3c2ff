const FENCE = /^[ \t>]*(?:[-*] |\d+\. )?(```|~~~)/gm;
const ONLY_MARKERS = /^[\s\-=:#*>`|_]*$/;
const OPEN_LINK = /!?\[([^[\]]*)(\](\([^)]*)?)?$/;
const TABLE_WITHOUT_ROWS = /(^|(?:^|\n)[^|\n]*\n)\|.*(\n[\s|:-]*)?$/;
const OPEN_ADDRESS = /\bhttps?:\/\/[!-(*-_a-~]*$/;

/** Hides the half-written syntax at the end of an unfinished text, and keeps its words. */
export function mend(text: string): string {
  const lineStart = text.lastIndexOf('\n') + 1;
  const before = text.slice(0, lineStart);
  const line = text.slice(lineStart);
  const inFence = (before.match(FENCE)?.length ?? 0) % 2 === 1;
  if (inFence) return /^\s*`+$/.test(line) ? before : text;
  return (before + (ONLY_MARKERS.test(line) ? '' : mendLine(line))).replace(TABLE_WITHOUT_ROWS, '$1');
}

function mendLine(line: string): string {
  if (/^\s*```/.test(line)) return '';
  if (line.split('`').length % 2 === 0)
    return line.endsWith('`') ? mendLine(line.slice(0, -1)) : mendLine(`${line}\``);
  const unlinked = line.replace(OPEN_LINK, (whole, words) => (whole.split('`').length % 2 ? words : whole));
  const trimmed = unlinked.replace(OPEN_ADDRESS, '').replace(/(^|[^*])\*$/, '$1');
  const stars = trimmed.replace(/`[^`]*`/g, '').split('**').length - 1;
  return stars % 2 === 0 ? trimmed : trimmed.replace(/^(.*)\*\*/, '$1');
}
