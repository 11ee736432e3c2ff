import { signal } from '@preact/signals';
import { afterEach, expect, test, vi } from 'vitest';
import { tellOfReplies } from './tell.ts';

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

function readReply(call) {
  vi.useFakeTimers();
  vi.stubGlobal('document', { hidden: false, addEventListener() {} });
  const conversation = { call, messages: signal([{ id: 'reply', author: {} }]), arrived: signal() };
  return tellOfReplies({ conversation, frame: { isOpen: signal(true) } });
}

test('a receipt that is lost is sent again, until it arrives', async () => {
  const call = vi.fn(async () => {}).mockRejectedValueOnce(new Error('offline'));
  readReply(call);
  await vi.runAllTimersAsync();
  expect(call.mock.calls).toEqual(Array(2).fill(['POST /seen', { id: 'reply' }]));
});

test('it is tried five times at most, and not for a visitor who has signed out', async () => {
  const [staying, leaving] = [vi.fn(), vi.fn()].map((call) => call.mockRejectedValue(new Error('offline')));
  readReply(staying);
  readReply(leaving)();
  await vi.runAllTimersAsync();
  expect([staying.mock.calls.length, leaving.mock.calls.length]).toEqual([5, 1]);
});
