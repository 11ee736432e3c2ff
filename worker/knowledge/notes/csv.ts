import { dsvFormat } from 'd3-dsv';

const SEPARATORS = [',', ';', '\t', '|'];

/** Excel's way to name the separator. */
const SEPARATOR_LINE = /^"?sep=(.)"?\n/i;

/** A line for each row, in which each value has its column's name, so that any passage makes sense alone. */
export function csvAsText(csv: string): string {
  const [line = '', named] = SEPARATOR_LINE.exec(csv) ?? [];
  const readings = (named ? [named] : SEPARATORS).map((separator) =>
    tableIn(csv.slice(line.length), separator),
  );
  const { rows, width } = readings.reduce((best, reading) => (reading.fit > best.fit ? reading : best));
  if (width < 2) return csv;

  // A title or a remark may stand above the header, which is the first row to fill most of the columns.
  const headerAt = Math.max(
    0,
    rows.findIndex((row) => row.filter(Boolean).length > Math.max(1, width / 2)),
  );
  const header = rows[headerAt] ?? [];
  return rows
    .flatMap((row, place) => {
      if (place === headerAt && rows.length > place + 1) return [];
      const label = (column: number) => (place > headerAt && header[column] ? `${header[column]}: ` : '');
      return `- ${row.flatMap((value, column) => (value ? label(column) + value : [])).join('; ')}`;
    })
    .join('\n');
}

/** `fit` counts the rows that have the commonest number of values. */
function tableIn(csv: string, separator: string) {
  const rows = dsvFormat(separator)
    .parseRows(csv, (row) => row.map((value) => value.replace(/\s+/g, ' ').trim()))
    .filter((row) => row.some(Boolean));
  const byWidth = Map.groupBy(
    rows.filter(({ length }) => length > 1),
    ({ length }) => length,
  );
  const [commonest = []] = [...byWidth.values()].sort((a, b) => b.length - a.length);
  const width = Math.max(0, ...commonest.map((row) => row.findLastIndex(Boolean) + 1));
  return { rows, width, fit: commonest.length };
}
