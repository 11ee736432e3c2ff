import { signal } from '@preact/signals';
import type { Message } from '../../shared/protocol.ts';
import type { Host } from '../host.ts';
import { follow } from '../transport/follow.ts';
import { asChatError, ChatError, OFFLINE, type Route } from '../transport/request.ts';
import type { Session } from './session.ts';
import type { createTranscript } from './transcript.ts';

/** Something that stands in the way, and is no part of an answer. */
export interface Problem {
  code: string;
  retry?(): void;
}

/** Their messages tell the owner what to change. */
const OWNERS_PROBLEMS = ['origin_not_allowed', 'misconfigured', 'challenge_failed', 'unauthorized'];
const WORTH_RETRYING = [OFFLINE, 'internal', 'rate_limited', 'challenge_failed', 'unauthorized'];

export function isForgotten({ code, reason }: ChatError): boolean {
  return code === 'unauthorized' && !reason;
}

/** The one stream that the widget follows at a time, and what goes wrong with it. */
export function createConnection(
  host: Host,
  session: Session,
  transcript: ReturnType<typeof createTranscript>,
) {
  const problem = signal<Problem>();
  /** The latest answer that ended while it was awaited. */
  const arrived = signal<Message>();
  const awaiting = signal(false);
  let controller: AbortController | undefined;

  function report({ code, message }: ChatError, retry?: () => void): void {
    problem.value = { code, retry: WORTH_RETRYING.includes(code) ? retry : undefined };
    if (OWNERS_PROBLEMS.includes(code)) console.error(`kimi-chat: ${message}`);
    host.emit('error', { code });
  }

  function disconnect(): void {
    controller?.abort();
    controller = undefined;
  }

  function clear(): void {
    disconnect();
    transcript.replace([]);
    problem.value = undefined;
    awaiting.value = false;
  }

  /** Follows a stream to its end. If the Worker never took the request, it throws, and the caller undoes it. */
  async function open(route: Route, body?: object, onTaken?: () => void): Promise<void> {
    disconnect();
    const own = new AbortController();
    const { signal } = own;
    controller = own;
    let taken = false;
    try {
      await follow({
        signal,
        start: () => session.call(route, body, signal),
        resume: () => session.call('GET /stream', undefined, signal),
        onReconnect: () => (transcript.activity.value = { state: 'reconnecting' }),
        onEvent(event) {
          transcript.apply(event);
          // A Retry that failed leaves the earlier answer, which carries no error of its own.
          if (event.type === 'error' && !transcript.messages.value.at(-1)?.error)
            report(new ChatError(event));
          if (!taken) onTaken?.();
          taken = true;
          if (transcript.running.value) awaiting.value = true;
          else if (awaiting.value) deliver();
        },
      });
    } catch (thrown) {
      if (signal.aborted) return;
      if (!taken) throw asChatError(thrown);
      lose(asChatError(thrown));
    } finally {
      if (controller === own) controller = undefined;
    }
  }

  function deliver(): void {
    const answer = transcript.messages.value.at(-1);
    awaiting.value = false;
    arrived.value = answer;
    if (answer?.error?.code === 'misconfigured') {
      console.error(
        'kimi-chat: Moonshot refused the request. Check MOONSHOT_API_KEY, MOONSHOT_BASE_URL and MODEL.',
      );
    }
    if (answer?.error) host.emit('error', { code: answer.error.code });
    else if (answer && answer.status !== 'waiting') host.emit('answer', answer);
  }

  function lose(error: ChatError): void {
    if (isForgotten(error)) {
      session.forget();
      clear();
    } else {
      transcript.activity.value = undefined;
      report(error, sync);
    }
  }

  /** Catches up with the Worker, unless a stream is doing so already. */
  async function sync(): Promise<void> {
    try {
      const exists = await session.exists();
      // Unless another tab has left the conversation that it follows.
      if (controller && (exists || !awaiting.value)) return;
      if (problem.value?.retry === sync) problem.value = undefined;
      if (exists) await open('GET /stream');
      else if (awaiting.value || transcript.messages.value.length > 0) clear();
    } catch (thrown) {
      lose(asChatError(thrown));
    }
  }

  return { problem, arrived, awaiting, report, open, sync, disconnect, clear };
}
