const PIPE = /(?<!\\)\|/g;

export function countCells(row: string): number {
  return row
    .trim()
    .replace(/^\||\|$/g, '')
    .split(PIPE).length;
}

/** GFM ends a cell at a pipe even inside code. A row that then has too many cells did not mean that. */
export function escapePipesInCode(row: string, columns: number): string {
  return countCells(row) > columns ? row.replace(/`[^`]+`/g, (code) => code.replace(PIPE, '\\|')) : row;
}
