import { batch, signal } from '@preact/signals';
import type { Message, StreamEvent } from '../../shared/protocol.ts';

/** One of the Worker's states, or the widget's own `reconnecting`. */
export interface Activity {
  state: string;
  label?: string;
}

export const THINKING: Activity = { state: 'thinking' };

export type Transcript = ReturnType<typeof createTranscript>;

/** The conversation as the Worker has told it. */
export function createTranscript() {
  const messages = signal<Message[]>([]);
  /** The running answer's text lives apart, so that a delta touches nothing else. */
  const liveText = signal('');
  const activity = signal<Activity>();
  const isRunning = () => messages.peek().at(-1)?.status === 'running';

  function replace(next: Message[]): void {
    batch(() => {
      messages.value = next;
      liveText.value = next.at(-1)?.text ?? '';
      activity.value = isRunning() && !liveText.value ? THINKING : undefined;
    });
  }

  function amend(id: string | undefined, change: Partial<Message>): void {
    messages.value = messages
      .peek()
      .map((message) => (message.id === id ? { ...message, ...change } : message));
  }

  function apply(event: StreamEvent): void {
    if (event.type === 'text') {
      liveText.value += event.delta;
      activity.value = undefined;
    } else if (event.type === 'status') {
      activity.value = event;
    } else if (event.type === 'snapshot') {
      replace(event.messages);
    } else if (event.type === 'done' && isRunning()) {
      replace([...messages.peek().slice(0, -1), event.message]);
    } else if (event.type === 'error' && isRunning()) {
      const { code, retryable } = event;
      amend(messages.peek().at(-1)?.id, {
        text: liveText.peek(),
        status: 'failed',
        error: { code, retryable },
      });
    }
  }

  return { messages, liveText, activity, isRunning, replace, amend, apply };
}
