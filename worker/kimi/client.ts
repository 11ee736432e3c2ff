import { retryAfterMs } from '../retry.ts';
import { classifyFailure } from './failure.ts';
import { type Reply, readReply } from './stream.ts';

export interface Connection {
  baseUrl: string;
  apiKey: string;
  idleTimeoutMs: number;
}

export interface Attempt extends Reply {
  /** Absent when no response came. */
  status?: number;
  /** Whether the provider may have done work that it will bill. */
  billable: boolean;
  retryAfterMs?: number;
}

/** Makes one request. It never throws and never retries: each attempt has to be paid for first. */
export async function complete(
  connection: Connection,
  body: string,
  { signal, onText }: { signal?: AbortSignal; onText?(delta: string): void } = {},
): Promise<Attempt> {
  const watchdog = startWatchdog(connection.idleTimeoutMs);
  const cancelled = AbortSignal.any(signal ? [signal, watchdog.signal] : [watchdog.signal]);
  const interruption = () => (signal?.aborted ? 'aborted' : 'stalled');
  try {
    const response = await fetch(`${connection.baseUrl}/chat/completions`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${connection.apiKey}`, 'Content-Type': 'application/json' },
      body,
      redirect: 'manual',
      signal: cancelled,
    });
    const { status } = response;
    if (!response.ok || !response.body) {
      const ending = classifyFailure(status, await response.json().catch(() => undefined));
      const wait = retryAfterMs(response.headers.get('Retry-After'));
      return { message: {}, ending, status, billable: false, retryAfterMs: wait };
    }
    const reply = await readReply(response.body, { onText, onProgress: watchdog.reset });
    const ending = reply.ending === 'cut' && cancelled.aborted ? interruption() : reply.ending;
    return { ...reply, ending, status, billable: true };
  } catch {
    // Having hung up ourselves, we cannot know whether the provider had started.
    if (cancelled.aborted) return { message: {}, ending: interruption(), billable: true };
    return { message: {}, ending: 'unreachable', billable: false };
  } finally {
    watchdog.stop();
  }
}

/** Aborts after a silence. It looks at the clock, which costs less than a new timer for each token. */
function startWatchdog(limitMs: number) {
  const controller = new AbortController();
  let heardAt = Date.now();
  let timer = setTimeout(check, limitMs);
  function check() {
    const remainingMs = heardAt + limitMs - Date.now();
    if (remainingMs > 0) timer = setTimeout(check, remainingMs);
    else controller.abort();
  }
  return {
    signal: controller.signal,
    reset() {
      heardAt = Date.now();
    },
    stop: () => clearTimeout(timer),
  };
}
