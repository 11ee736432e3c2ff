// Interleaves everything that visitors, the provider and the runtime can do. SURVIVAL_RUNS makes it longer.
import { runDurableObjectAlarm } from 'cloudflare:test';
import * as fc from 'fast-check';
import { expect, inject, test } from 'vitest';
import { ledger } from '../objects.ts';
import { call, crash, endpointTool, eventually, follow, query, startChat } from '../testing/harness.ts';

const { runs, seed } = inject('survival');
const error = (status, type, message) => ({ error: { status, type, message, retryAfter: 0 } });
const twin = { id: 'same', name: 'echo', arguments: { text: 'a' } };
const HOLD_POINTS = ['headers', 'reasoning', 'text', 'calls', 'done'];

/** Each is a function of a number that no other reply has, by which a side effect is recognised. */
const REPLIES = {
  answer: () => ({ text: 'An answer in words.' }),
  echo: () => ({ text: 'Looking.', calls: [call('echo', { text: 'a' }), call('echo', { text: 'b' })] }),
  charge: (n) => ({ calls: [call('echo', { text: 'a' }), call('charge', { n })] }),
  slowCharge: (n) => ({ calls: [call('charge', { n }), call('slow_charge', { n: -n })] }),
  confirm: (n) => ({ calls: [call('refund', { n })] }),
  badJson: (n) => ({ text: 'Trying.', calls: [{ name: 'echo', arguments: '{"te' }, call('charge', { n })] }),
  nameless: () => ({ calls: [call('')] }),
  twins: () => ({ calls: [twin, twin] }),
  onlyReasoning: () => ({ text: '' }),
  length: () => ({ text: 'Cut sh', finish: 'length' }),
  flaggedOutput: () => ({ text: 'Rude', finish: 'content_filter' }),
  flaggedInput: () => error(400, 'content_filter'),
  overloaded: () => error(429, 'engine_overloaded_error'),
  rateLimited: () => error(429, 'rate_limit_reached_error'),
  noBalance: () => error(429, 'exceeded_current_quota_error'),
  wrongKey: () => error(401),
  gateway: () => ({ error: { status: 504, html: true, retryAfter: 0 } }),
  ...Object.fromEntries(
    ['cut', 'no-done', 'error-frame', 'garbage', 'drop'].map((fault) => [
      fault,
      () => ({ text: 'Half of', fault }),
    ]),
  ),
  ...Object.fromEntries(
    HOLD_POINTS.map((at) => [
      `stall at ${at}`,
      (n) => ({ text: 'One two', calls: [call('charge', { n })], hold: { name: 'end', at } }),
    ]),
  ),
};

class World {
  /** Each message that got a 200, by its id. */
  acknowledged = new Map();
  streams = [];
  sent = 0;

  constructor({ kimi, visitor }) {
    Object.assign(this, { kimi, visitor });
  }

  async open(pending, question) {
    const response = await pending.catch(() => undefined);
    if (response?.status !== 200) return void (await response?.text());
    if (question) this.acknowledged.set(question.id, question.text);
    const stream = follow(response);
    stream.finish().catch(() => {});
    this.streams.push(stream);
  }

  send(number = ++this.sent) {
    const question = { id: `m${number}`, text: `Message ${number}` };
    return this.open(this.visitor.call('POST', '/messages', question), question);
  }

  async confirm(approve) {
    const id = (await this.visitor.messages())?.at(-1)?.confirmation?.id;
    if (id) await this.open(this.visitor.call('POST', '/confirm', { id, approve }));
  }
}

const ACTIONS = {
  send: (world) => world.send(),
  sendFromTwoTabs: (world) => Promise.all([world.send(), world.send()]),
  resend: (world) => world.send(Math.max(1, world.sent)),
  stop: (world) => world.visitor.stop(),
  retry: (world) => world.open(world.visitor.call('POST', '/retry')),
  approve: (world) => world.confirm(true),
  decline: (world) => world.confirm(false),
  reconnect: (world) => world.open(world.visitor.call('GET', '/stream')),
  disconnect: (world) => Promise.all(world.streams.splice(0).map((stream) => stream.disconnect())),
  evict: (world) => crash(world.visitor.stub()),
  evictLedger: () => crash(ledger()),
  alarm: (world) => runDurableObjectAlarm(world.visitor.stub()),
};

const scenario = fc.record({
  refuseBadArguments: fc.boolean(),
  replies: fc.array(fc.constantFrom(...Object.keys(REPLIES)), { minLength: 4, maxLength: 12 }),
  steps: fc.array(
    fc.record({
      action: fc.constantFrom('send', 'send', ...Object.keys(ACTIONS)),
      pauseMs: fc.constantFrom(0, 5, 40),
    }),
    { minLength: 6, maxLength: 14 },
  ),
});

async function settings(kimi) {
  const url = await kimi.endpoint('charge', { body: 'Charged.' });
  const slowUrl = await kimi.endpoint('slow', { body: 'Charged.', hold: 'end' });
  return {
    TOOLS: 'echo, charge, slow_charge, refund',
    MAX_CONCURRENT_REQUESTS: 1,
    MODEL_IDLE_TIMEOUT_SECONDS: 5,
    HTTP_TOOLS: [
      endpointTool('charge', url, { method: 'POST' }),
      endpointTool('slow_charge', slowUrl, { method: 'POST' }),
      endpointTool('refund', url, { method: 'POST', confirm: true }),
    ],
  };
}

async function play({ refuseBadArguments, replies, steps }) {
  const world = new World(await startChat(settings, { refuseBadArguments }));
  const { kimi, visitor } = world;
  await kimi.script(...replies.map((name, position) => REPLIES[name](position + 1)));
  await world.send();
  for (const { action, pauseMs } of steps) {
    await scheduler.wait(pauseMs);
    await ACTIONS[action](world);
  }

  await kimi.clearScript();
  await kimi.release('end');
  await eventually(async () => (await visitor.answer()).status).not.toBe('running');
  await kimi.script({ text: 'Still here.' });
  expect((await visitor.ask('The next turn')).end.message).toMatchObject({
    text: 'Still here.',
    status: 'done',
  });

  // With the switch on, the one way to learn that the API refuses such arguments is to be refused.
  const refusals = (await kimi.requests()).flatMap(({ refusal }) => refusal ?? []);
  expect(refusals.filter((refusal) => !refusal.includes('not valid JSON'))).toEqual([]);
  expect(refusals.length).toBeLessThanOrEqual(replies.filter((name) => name === 'badJson').length * 2);

  const questions = (await visitor.messages()).filter(({ role }) => role === 'user');
  for (const [id, text] of world.acknowledged) {
    expect(questions.filter((question) => question.id === id)).toMatchObject([{ text }]);
  }
  const effects = [...(await kimi.hits('charge')), ...(await kimi.hits('slow'))].map(({ body }) => body);
  expect(effects).toEqual([...new Set(effects)]);
  expect(await query(ledger(), 'SELECT * FROM reservations')).toEqual([]);
}

test('any interleaving leaves a conversation whole, paid for and working', { timeout: runs * 15_000 }, () =>
  fc.assert(fc.asyncProperty(scenario, play), { seed, numRuns: runs, endOnFailure: true }),
);
