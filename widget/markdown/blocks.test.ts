import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseTail, parseWhole } from './blocks.ts';

const context = { base: 'https://shop.test/help/', copyLabel: 'Copy' };

function write(tree) {
  if (typeof tree === 'string') return tree;
  const attributes = Object.entries(tree.attributes).map(([name, value]) => ` ${name}=${value}`);
  return `{${tree.tag}${attributes.join('')}|${tree.children.map(write).join('')}}`;
}
const whole = (source) => parseWhole(source, context).map(write).join('');

test.each([
  ['my_var_name and [1]', '{p|my_var_name and [1]}'],
  ['List<String> <img src=x onerror=a()>', '{p|List<String> <img src=x onerror=a()>}'],
  ['<script>\na()\n</script>', '{p|<script>{br|}a(){br|}</script>}'],
  ['a &amp; b &#38;amp; &#x1F600; &constructor; `&amp;`', '{p|a & b &amp; 😀 &constructor; {code|&amp;}}'],
  ['**注意：**这是**“重点”**的', '{p|{strong|注意：}这是{strong|“重点”}的}'],
  ['3~5天，7~10天 ~~old~~', '{p|3~5天，7~10天 {del|old}}'],
  ['见 https://shop.test/a。然后', '{p|见 {a href=https://shop.test/a|https://shop.test/a}。然后}'],
  ['[a](faq?x=1&amp;y=2)', '{p|{a href=https://shop.test/help/faq?x=1&y=2|a}}'],
  ['[a](mailto:a@b.test) [b](tel:12)', '{p|{a href=mailto:a@b.test|a} {a href=tel:12|b}}'],
  ['[a](//other.test)', '{p|{a href=https://other.test/ target=_blank rel=noopener noreferrer|a}}'],
  [
    '[a](javascript:a()) [b](JAVA&#115;cript:a()) [c](data:text/html,x) <javascript:a>',
    '{p|a b c javascript:a}',
  ],
  ['![chart](/x.png)', '{p|{a href=https://shop.test/x.png|chart}}'],
  ['3. a\n   - [x] b', '{ol start=3|{li|a{ul|{li|☑ b}}}}'],
  ['[1]: https://shop.test/a', '{p|[1]: {a href=https://shop.test/a|https://shop.test/a}}'],
  ['***注意：***这是，见**`a*b`**。', '{p|{strong|{em|注意：}}这是，见{strong|{code|a*b}}。}'],
  ['见https://shop.test/a了解', '{p|见{a href=https://shop.test/a|https://shop.test/a}了解}'],
  ['https://shop.test/中', '{p|{a href=https://shop.test/%E4%B8%AD|https://shop.test/中}}'],
  ['[a](www.other.test)', '{p|{a href=https://www.other.test/ target=_blank rel=noopener noreferrer|a}}'],
  ['|a<br>b|\n|-|', '{div class=table tabindex=0|{table|{thead|{tr|{th|a{br|}b}}}{tbody|}}}'],
  ['[a][r]\n\n[r]: /x', '{p|{a href=https://shop.test/x|a}}'],
  ['[a](https://[)', '{p|a}'],
  ['~~原价（99元）~~现价，*限时（三天）*有效', '{p|{del|原价（99元）}现价，{em|限时（三天）}有效}'],
  ['价格*（含税）和运费*（另计）', '{p|价格*（含税）和运费*（另计）}'],
  ['&ouml; &Eacute; &ccedil; &szlig; &quml; &frac12;', '{p|ö É ç ß &quml; ½}'],
  [
    '30*20*10 cm, **3*2*1**, *3*2 m*, 3米*2米*1米',
    '{p|30*20*10 cm, {strong|3*2*1}, {em|3*2 m}, 3米*2米*1米}',
  ],
  ['_a_ __b__ *5 kg* a*b*c', '{p|{em|a} {strong|b} {em|5 kg} a{em|b}c}'],
  ['1. Grind\n- fine\n1. Brew', '{ol start=1|{li|Grind{ul|{li|fine}}}{li|Brew}}'],
  ['1. Grind\n  - fine\n\n2. Brew\n  - hot', '{ol start=1|{li|Grind{ul|{li|fine}}}{li|Brew{ul|{li|hot}}}}'],
  ['1. Grind\n\n- apart', '{ol start=1|{li|Grind}}{ul|{li|apart}}'],
  ['1. a\n- b\n\n7. c', '{ol start=1|{li|a{ul|{li|b}}}}{ol start=7|{li|c}}'],
  ['\\(\\frac{18}{300}\\) or $a_1 \\, *b*$', '{p|\\(\\frac{18}{300}\\) or $a_1 \\, *b*$}'],
  ['\\[\na\n=\n- b\n\\]', '{p class=plain|\\[\na\n=\n- b\n\\]}'],
  ['\\[1\\] $5 **a_b** $6, $$ *or* $$$', '{p|[1] $5 {strong|a_b} $6, $$ {em|or} $$$}'],
  ['iPhone 15 متوفر الآن\n\nThank you!', '{p dir=rtl|iPhone 15 متوفر الآن}{p|Thank you!}'],
  ['اتصل +1 555 0100', '{p dir=rtl|اتصل {bdi|+1 555 0100}}'],
  ['مرحبا is how we say hello', '{p|مرحبا is how we say hello}'],
])('%j', (source, expected) => {
  expect(whole(source)).toBe(expected);
});

test.each(['>', '[', '> - '])('5,000 of %j are plain text', (piece) => {
  expect(whole(piece.repeat(5000))).toBe(`{p class=plain|${piece.repeat(5000)}}`);
});

test.each([
  ['**Pro<br>plan** | `<br>`', '{td|{strong|Pro{br|}plan}}{td|{code|<br>}}'],
  ['`a | b` | next', '{td|{code|a | b}}{td|next}'],
  ['a ` | b `', '{td|a `}{td|b `}'],
])('the row %j keeps its two cells', (row, cells) => {
  expect(whole(`| \`x|y\` | z |\n|-|-|\n| ${row} |\n\nAfter`)).toContain(`{tr|${cells}}}}}{p|After}`);
});

const sparseTable = (columns, rows) =>
  `${'|a'.repeat(columns)}\n${'|-'.repeat(columns)}\n${'x\n'.repeat(rows)}\n`;

test.each([
  ['one vast table', sparseTable(500, 1000)],
  ['many large tables', sparseTable(40, 100).repeat(50)],
  ['emphasis that never closes', `${'*a **b '.repeat(4500)}c*`],
  ['a word of many underscores', 'a_'.repeat(16_000)],
  ['the same in many paragraphs', `${'_a __b '.repeat(300)}c_\n\n`.repeat(30)],
])('%s is too much work, and is plain text', (_, source) => {
  expect(parseWhole(source, context)).toEqual([
    { tag: 'p', attributes: { class: 'plain' }, children: [source] },
  ]);
});

test('marks with nothing to close them are text', () => {
  const source = '*a **b '.repeat(4500).trim();
  expect(whole(source)).toBe(`{p|${source}}`);
});

test('a long answer with many honest marks and cells is drawn', () => {
  const prose = 'A **bold** my_var_name, 2 * 3 and *more* for $5.\n'.repeat(500);
  const table = `|a|b|c|\n|-|-|-|\n${'| one | **two** | three |\n'.repeat(2000)}`;
  expect(parseWhole(`${prose}\n${table}`, context).map(({ tag }) => tag)).toEqual(['p', 'div']);
});

test.each([
  ['Was ~~$9', '{p|Was $9}'],
  ['Was ~~$9~', '{p|Was $9}'],
  ['Was ~~$9~~', '{p|Was {del|$9}}'],
  ['It is *very go', '{p|It is very go}'],
  ['It is **a `**` b', '{p|It is a {code|**} b}'],
  ['So \\[x^2\\]', '{p|So \\[x^2\\]}'],
  ['See [the gu', '{p|See the gu}'],
  ['See [the guide](https://sho', '{p|See the guide}'],
  ['It is **very', '{p|It is very}'],
  ['It is **very*', '{p|It is very}'],
  ['Use `a[0', '{p|Use {code|a[0}}'],
  ['Use `**` now', '{p|Use {code|**} now}'],
  ['At https://sho', '{p|At }'],
  ['Prices:\n| a | b', '{p|Prices:}'],
  ['A list:\n-', '{p|A list:}'],
  ['Prices:\n\n| a | b |\n|--', '{p|Prices:}'],
])('half-written %j shows its words alone', (source, expected) => {
  const { finished, unfinished } = parseTail(source, context);
  expect([...finished, ...unfinished].map(write).join('').replace('\n', '')).toBe(expected);
});

test('however an answer is cut into deltas, its finished blocks are those of the whole', () => {
  const block = fc.constantFrom(
    'Words with **bold** and [a link](/x).',
    '## A heading',
    '1. one\n\n2. two\n   - inner\n\n   more',
    '- a\n- b\n  ```\n  x\n\n  y\n  ```',
    '```js\na\n\n**b\n```',
    '| a | b |\n|---|--:|\n| 1 | 2 |',
    '1. Grind\n- fine\n1. Brew\n  - hot',
    '\\[\na = b\n\\]',
    '> quoted\n> again',
    'Title\n===',
    '---',
  );
  const property = fc.property(
    fc.array(block, { minLength: 4, maxLength: 8 }),
    fc.integer({ min: 1, max: 30 }),
    (blocks, step) => {
      const source = [...blocks, '# End', 'Last\n'].join('\n\n');
      const frozen = [];
      let offset = 0;
      for (let end = step; end < source.length + step; end += step) {
        const { finished, finishedLength } = parseTail(source.slice(offset, end), context);
        frozen.push(...finished);
        offset += finishedLength;
      }
      expect(frozen).toEqual(parseWhole(source, context).slice(0, -1));
    },
  );
  fc.assert(property, { seed: 4, numRuns: 150 });
});
