import { signal } from '@preact/signals';
import { afterEach, expect, test, vi } from 'vitest';
import { pollForNews } from './poll.ts';
import { openTalks } from './talks.ts';

const MINUTE = 60_000;

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

function waitingVisitor({ hidden = false } = {}) {
  vi.useFakeTimers();
  vi.stubGlobal('document', { hidden });
  const stored = signal();
  const slot = { read: () => stored.value, write: (value) => (stored.value = value) };
  const talks = openTalks(slot);
  talks.set('token', { latest: '', at: Date.now() });
  const times = [];
  const conversation = {
    token: () => 'token',
    problems: { current: signal() },
    running: signal(false),
    messages: signal([]),
    sync: vi.fn(),
    async call() {
      times.push(Date.now());
      return { json: () => ({ messages: [] }) };
    },
  };
  pollForNews({ conversation, started: signal(true) }, talks);
  return { times, conversation, slot };
}

test('news is asked for every 4 s while the two talk, and at most 200 times in an idle hour', async () => {
  const { times, conversation } = waitingVisitor();
  await vi.advanceTimersByTimeAsync(5 * MINUTE);
  expect(new Set(times.slice(1).map((time, place) => time - times[place]))).toEqual(new Set([4000]));
  await vi.advanceTimersByTimeAsync(55 * MINUTE);
  expect(times).toHaveLength(179);
  expect(conversation.sync).not.toHaveBeenCalled();
});

test('a hidden tab asks for nothing, and a talk is forgotten after a week', async () => {
  const { times, slot } = waitingVisitor({ hidden: true });
  await vi.advanceTimersByTimeAsync(MINUTE);
  expect(times).toEqual([]);
  vi.setSystemTime(Date.now() + 7 * 24 * 60 * MINUTE);
  openTalks(slot);
  expect(slot.read()).toBeUndefined();
});
