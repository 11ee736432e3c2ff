import { HEARTBEAT_MS } from '../../shared/limits.ts';
import type { StreamEvent } from '../../shared/protocol.ts';

/** A connection can die without closing. Two missed heartbeats mean that it has. */
const SILENCE_MS = 2.5 * HEARTBEAT_MS;
const LAST_EVENTS = ['done', 'error', 'idle'];

/**
 * Passes on a stream's events, and resolves to whether it ended without being cut. The Worker writes
 * each event as one `data:` line, so a general SSE parser would only add 1.7 KB.
 */
export async function readEvents(
  { body }: Response,
  onEvent: (event: StreamEvent) => void,
): Promise<boolean> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  while (reader) {
    const timer = setTimeout(() => reader.cancel(), SILENCE_MS);
    const { done, value } = await reader.read().finally(() => clearTimeout(timer));
    if (done) break;
    const lines = (unfinished + value).split('\n');
    unfinished = lines.pop() ?? '';
    for (const line of lines.filter((text) => text.startsWith('data:'))) {
      const event: StreamEvent = JSON.parse(line.slice('data:'.length));
      onEvent(event);
      if (LAST_EVENTS.includes(event.type)) return true;
    }
  }
  return false;
}
