const FENCE = /^[ \t>]*(?:[-*] |\d+\. )?(```|~~~)/gm;
const ONLY_MARKERS = /^[\s\-=:#*>`|_]*$/;
const OPEN_LINK = /!?(?<!\\)\[([^[\]]*)(\](\([^)]*)?)?$/;
const TABLE_WITHOUT_ROWS = /(^|(?:^|\n)[^|\n]*\n)\|.*(\n[\s|:-]*)?$/;
const OPEN_EMPHASIS = /(?<![\w*\\])\*(?=\p{L}[^*`]*$)/u;
const HALF_A_MARK = /(?<!\*)\*$|(?<!~)~$/;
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
  const trimmed = unlinked.replace(OPEN_ADDRESS, '').replace(HALF_A_MARK, '');
  return ['**', '~~'].reduce(withoutUnpaired, trimmed).replace(OPEN_EMPHASIS, '');
}

function withoutUnpaired(line: string, mark: string): string {
  const outsideCode = line.replace(/`[^`]*`/g, (code) => ' '.repeat(code.length));
  const marks = outsideCode.split(mark).length - 1;
  if (marks % 2 === 0) return line;
  const last = outsideCode.lastIndexOf(mark);
  return line.slice(0, last) + line.slice(last + mark.length);
}
