import { expect, inject, test } from 'vitest';
import { openAccount } from './client.ts';

const user = { role: 'user', content: 'Hi' };
const toolWith = (properties, rest) => ({
  type: 'function',
  function: { name: 'find', parameters: { type: 'object', properties, ...rest } },
});
const callOf = (id, args = '{}') => ({ id, type: 'function', function: { name: 'find', arguments: args } });
const calling = (...calls) => ({ role: 'assistant', content: '', tool_calls: calls });
const result = (id) => ({ role: 'tool', tool_call_id: id, content: 'Found' });

async function open(options) {
  const kimi = await openAccount(inject('standInUrl'), options);
  const post = (fields, key = kimi.apiKey) =>
    fetch(`${kimi.baseUrl}/chat/completions`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${key}` },
      body: JSON.stringify({
        model: 'kimi-k3.1-pro',
        stream: true,
        max_completion_tokens: 9,
        messages: [user],
        ...fields,
      }),
    });
  return { kimi, post };
}

test("chunks come in the API's order", async () => {
  const { kimi, post } = await open();
  await kimi.script({ reasoning: 'Hm', text: 'Yes', calls: [{ name: 'find', arguments: {} }] });
  const frames = (await (await post()).text()).split('\n\n').map((frame) => frame.slice('data: '.length));
  expect(frames.splice(-2)).toEqual(['[DONE]', '']);
  const chunks = frames.map((frame) => JSON.parse(frame));
  expect(chunks.map(({ choices }) => choices[0]?.delta)).toEqual([
    { role: 'assistant', content: '' },
    { reasoning_content: 'Hm' },
    { reasoning_content: '' },
    { content: 'Yes' },
    { tool_calls: [{ index: 0, ...callOf('find_0', '') }] },
    { tool_calls: [{ index: 0, function: { arguments: '{}' } }] },
    {},
    undefined,
  ]);
  expect(chunks.at(-2).choices[0]).toMatchObject({ finish_reason: 'tool_calls', usage: chunks.at(-1).usage });
});

test.each([
  [{ temperature: 0.5 }, 'temperature'],
  [{ thinking: { type: 'enabled' } }, 'thinking'],
  [{ tool_choice: 'required' }, 'needs a declared'],
  [{ tools: [toolWith({})], tool_choice: { type: 'function', function: { name: 'find' } } }, 'incompatible'],
  [{ tools: [toolWith({})], messages: [user, { role: 'system', tools: [toolWith({})] }] }, 'declared twice'],
  [{ tools: [toolWith({ a: { enum: ['x'] } })] }, 'enum needs a type'],
  [{ tools: [toolWith({ a: { type: 'array', prefixItems: [] } })] }, 'tuples'],
  [{ tools: [toolWith({ a: true })] }, 'must be an object'],
  [{ tools: [toolWith({}, { required: ['a'] })] }, 'missing from properties'],
  [{ messages: [user, calling(callOf('a')), user] }, 'must be followed by tool messages'],
  [{ messages: [user, result('a')] }, 'tool_call_id  is not found'],
  [{ messages: [user, calling(callOf('a')), result('a'), result('a')] }, 'tokenization failed'],
  [{ messages: [user, calling(callOf('a'), callOf('a'))] }, 'is duplicated'],
  [{ messages: [user, { role: 'assistant', content: '', reasoning_content: 'Hm' }] }, 'must not be empty'],
  [{ messages: [{ role: 'user', content: '' }] }, 'text content is empty'],
  [{ messages: [{ role: 'user', content: 'taboo' }] }, 'considered high risk'],
  [{ messages: [user, calling(callOf('a', '{')), result('a')] }, 'not valid JSON'],
])('a bad request gets a 400: %#', async (fields, words) => {
  const { post } = await open({ flagged: 'taboo', refuseBadArguments: true });
  const response = await post(fields);
  expect(response.status).toBe(400);
  expect((await response.json()).error.message).toContain(words);
});

test('a wrong key gets a 401, and an unknown model a 404', async () => {
  const { post } = await open();
  expect((await post({}, 'other')).status).toBe(401);
  expect((await post({ model: 'kimi-k2' })).status).toBe(404);
});

test.each([
  ['whole', { role: 'assistant', content: 'One two ', reasoning_content: ' Hm' }, 200],
  ['stopped', { role: 'assistant', content: 'One', reasoning_content: ' Hm' }, 200],
  ['with its text trimmed', { role: 'assistant', content: 'One two', reasoning_content: ' Hm' }, 400],
  ['with its reasoning trimmed', { role: 'assistant', content: 'One two ', reasoning_content: 'Hm' }, 400],
  ['without its reasoning', { role: 'assistant', content: 'One two ' }, 400],
  ['with its keys reordered', { role: 'assistant', reasoning_content: ' Hm', content: 'One two ' }, 400],
])('a reply that comes back %s', async (_, message, status) => {
  const { kimi, post } = await open();
  await kimi.script({ reasoning: ' Hm', text: ['One', ' two '] });
  await (await post()).text();
  expect((await post({ messages: [user, message, user] })).status).toBe(status);
});
