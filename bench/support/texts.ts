// What the model says in the benchmarks. It is the same on every run.
const BYTES_PER_DELTA = 4;
const WORDS =
  `the kettle holds water at a steady heat while fresh leaves open and give their flavour to each cup
  so pour slowly then wait for about three minutes before you taste it because every harvest differs`.split(
    /\s+/,
  );

/** The stride wanders, so that lines wrap at different places. */
export function words(count: number, seed: number): string {
  const pick = (place: number) => WORDS[(seed * 7 + place * (1 + (seed % 11)) + place ** 2) % WORDS.length];
  return Array.from({ length: count }, (_, place) => pick(place)).join(' ');
}

const sentence = (n: number) =>
  `${words(9, n)} **${words(2, n + 1)}** ${words(8, n + 2)} \`step${n}\` ${words(5, n + 3)}.`;
const paragraph = (n: number) =>
  `${sentence(n)} ${words(20, n + 4)} [${words(2, n)}](/guide/${n}). ${sentence(n + 5)}\n\n`;
const item = (n: number) => `- **${words(2, n)}** ${words(10, n + 1)}\n`;
const row = (n: number) => `| ${n} | ${words(2, n)} | ${words(5, n + 1)} |\n`;
const line = (n: number) => `const cup${n} = brew('${words(4, n)}');\n`;
const several = (part: (n: number) => string, n: number) => [0, 1, 2, 3].map((i) => part(n + i)).join('');

const TABLE_HEAD = '| Number | Tea | Advice |\n| --- | --- | --- |\n';
const FENCE = '```';

const section = (n: number) =>
  `## ${words(4, n)}\n\n${paragraph(n)}${several(item, n)}\n${paragraph(n + 1)}` +
  (n % 2 ? `${TABLE_HEAD}${several(row, n)}\n` : `${FENCE}js\n${several(line, n)}${FENCE}\n\n`);

const SHAPES = {
  mixed: { start: '', part: section, end: '' },
  prose: { start: '', part: paragraph, end: '' },
  list: { start: '', part: item, end: '' },
  table: { start: TABLE_HEAD, part: row, end: '' },
  'code block': { start: `${FENCE}js\n`, part: line, end: FENCE },
};

export type Shape = keyof typeof SHAPES;

/** Markdown of one shape, in exactly this many deltas of about four bytes. Plain words fill what is left over. */
export function markdownDeltas(shape: Shape, count: number): string[] {
  const { start, part, end } = SHAPES[shape];
  const bytes = count * BYTES_PER_DELTA;
  let text = start;
  for (let n = 0; text.length + part(n).length + end.length < bytes; n++) text += part(n);
  return inDeltas(`${text}${end}\n${words(count, 0)}`, count);
}

export function plainDeltas(count: number, seed = 0): string[] {
  return inDeltas(words(2 * count, seed), count);
}

/** As a model's tokens do, a delta ends with its line. deep-chat would break a word that did not. */
function inDeltas(text: string, count: number): string[] {
  const cuts = Array.from({ length: count + 1 }, (_, n) => {
    const cut = n * BYTES_PER_DELTA;
    const lineStart = text.lastIndexOf('\n', cut - 1) + 1;
    return lineStart > cut - BYTES_PER_DELTA ? lineStart : cut;
  });
  return cuts.slice(1).map((cut, n) => text.slice(cuts[n], cut));
}
