/** One line of the table. A figure with no target has no verdict. */
export interface Result {
  what: string;
  figure: string;
  beside?: string;
  target?: string;
  holds?: boolean;
}

const HEADINGS = ['What', 'kimi-chat', 'Beside', 'Target', 'Holds'];

export function format(value: number, decimals = 0): string {
  return value.toLocaleString('en', { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

export function markdownTable(results: Result[]): string {
  const rows = results.map(({ what, figure, beside = '', target = '', holds }) => {
    return [what, figure, beside, target, holds === undefined ? '' : holds ? 'yes' : 'NO'];
  });
  return [HEADINGS, HEADINGS.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
