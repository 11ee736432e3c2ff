// biome-ignore-all lint/suspicious/noTemplateCurlyInString: `${NAME}` is how an owner names a secret.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { call, lastResults, startChat } from '../testing/harness.ts';
import { UrlTemplate } from './url-template.ts';

const parameters = {
  type: 'object',
  properties: {
    id: { type: 'string' },
    tags: { type: 'array', items: { type: 'string' } },
    n: { type: 'integer' },
  },
};

async function run(fields, args, response = { body: 'Found.' }) {
  const { kimi, visitor } = await startChat(async (kimi) => {
    const url = `${await kimi.endpoint('shop', response)}/orders/{id}?shop=main`;
    const tool = { name: 'order', description: 'Finds an order.', url, parameters, ...fields };
    return { TOOLS: 'order', SHOP_KEY: 'hush', HTTP_TOOLS: JSON.stringify([tool]) };
  });
  await kimi.script({ calls: [call('order', args)] });
  await visitor.ask('Go');
  return { hits: await kimi.hits('shop'), result: (await lastResults(kimi))[0] };
}

test('GET puts the other arguments in the query, and a header can name a secret', async () => {
  const headers = { Authorization: 'Bearer ${SHOP_KEY}' };
  const { hits, result } = await run({ headers }, { id: 'a/b?c', tags: ['x&shop=other', '${SHOP_KEY}'] });
  expect(hits).toMatchObject([
    {
      method: 'GET',
      path: '/orders/a%2Fb%3Fc',
      query: '?shop=main&tags=x%26shop%3Dother&tags=%24%7BSHOP_KEY%7D',
      headers: { authorization: 'Bearer hush' },
    },
  ]);
  expect(result).toBe('Found.');
});

test('any other method sends them as JSON', async () => {
  const { hits } = await run({ method: 'post' }, { id: '7', n: 2 });
  expect(hits).toMatchObject([
    { method: 'POST', query: '?shop=main', body: '{"n":2}', headers: { 'content-type': 'application/json' } },
  ]);
});

test.each([
  [{ id: '7', n: 'two' }, '#/n'],
  [{ n: 2 }, 'id'],
  [{ id: '7', shop: 'other' }, 'no argument'],
  [{ id: '..' }, 'cannot be'],
  [{ id: '' }, 'needs a value'],
])('%j is refused, and nothing is sent', async (args, words) => {
  expect(await run({}, args)).toEqual({ hits: [], result: expect.stringContaining(words) });
});

test.each([
  [{ status: 302, headers: { Location: 'again' } }, /HTTP 302.*\/again was not followed/],
  [{ status: 404, body: 'No such order' }, /HTTP 404.*No such order/],
  [{ body: 'x'.repeat(500_000) }, /^x{16000,16384}\n\[The result was cut/],
])('an unusual response becomes a result: %#', async (response, expected) => {
  const { hits, result } = await run({}, { id: '7' }, response);
  expect(hits).toHaveLength(1);
  expect(result).toMatch(expected);
});

test('no value changes the host, the path around it or the query', () => {
  const template = new UrlTemplate('https://shop.test/a/{id}/b?q={id}&own=1');
  const tricky = fc.array(fc.constantFrom(...'./\\?#@:&=;% \t', '%2e', '..', 'x'), {
    minLength: 1,
    maxLength: 6,
  });
  const property = fc.property(tricky, (parts) => {
    const id = parts.join('');
    if (/(^|[/\\])\.{1,2}($|[/\\;])/.test(id))
      return void expect(() => template.fill({ id })).toThrow('cannot be');
    const url = template.fill({ id });
    expect([url.origin, url.hash]).toEqual(['https://shop.test', '']);
    expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', 'a', id, 'b']);
    expect(Object.fromEntries(url.searchParams)).toEqual({ q: id, own: '1' });
  });
  fc.assert(property, { seed: 2, numRuns: 500 });
});
