import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { solveChallenge } from '../features/turnstile/turnstile.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers().unstubAllGlobals());

function start({ loaded = true } = {}) {
  const challenge = { outcome: 'pending', options: undefined };
  const render = (_, options) => {
    challenge.options = options;
    return 'id';
  };
  vi.stubGlobal('window', { turnstile: loaded ? { render, remove() {} } : undefined });
  vi.stubGlobal('document', { createElement: () => ({ remove() {} }), head: { append() {} } });
  solveChallenge({ appendChild: (child) => child }, 'site').then(
    (token) => (challenge.outcome = token),
    () => (challenge.outcome = 'failed'),
  );
  return challenge;
}

test.each([
  ['a script that never loads', false],
  ['a challenge that never calls back', true],
])('%s fails after 30 seconds', async (_, loaded) => {
  const challenge = start({ loaded });
  await vi.advanceTimersByTimeAsync(29_000);
  expect(challenge.outcome).toBe('pending');
  await vi.advanceTimersByTimeAsync(1000);
  expect(challenge.outcome).toBe('failed');
});

test('the deadline waits while the visitor is asked to interact, and then runs again', async () => {
  const challenge = start();
  challenge.options['before-interactive-callback']();
  await vi.advanceTimersByTimeAsync(120_000);
  expect(challenge.outcome).toBe('pending');
  challenge.options['after-interactive-callback']();
  await vi.advanceTimersByTimeAsync(30_000);
  expect(challenge.outcome).toBe('failed');
});

test('a solved challenge leaves no timer', async () => {
  const challenge = start();
  challenge.options.callback('token');
  await vi.advanceTimersByTimeAsync(0);
  expect([challenge.outcome, vi.getTimerCount()]).toEqual(['token', 0]);
});
