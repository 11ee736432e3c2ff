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
])('%j', (source, expected) => {
  expect(whole(source)).toBe(expected);
});

test.each(['>', '[', '> - '])('5,000 of %j are plain text', (piece) => {
  expect(whole(piece.repeat(5000))).toBe(`{p class=plain|${piece.repeat(5000)}}`);
});

test.each([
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
