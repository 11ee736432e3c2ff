import { batch, computed, signal } from '@preact/signals';
import type { Message, StreamEvent } from '../../shared/protocol.ts';

/** One of the Worker's states, or the widget's own `reconnecting`. */
export interface Activity {
  state: string;
  label?: string;
}

export const PENDING_ANSWER: Message = { id: '', role: 'assistant', text: '', status: 'running' };

/** The messages on show, kept in step with the Worker's events. */
export function createTranscript() {
  const messages = signal<Message[]>([]);
  /** The running answer's text lives apart, so that a delta touches nothing else. */
  const liveText = signal('');
  const activity = signal<Activity>();
  const running = computed(() => messages.value.at(-1)?.status === 'running');

  function replace(next: Message[]): void {
    batch(() => {
      messages.value = next;
      liveText.value = next.at(-1)?.text ?? '';
      activity.value = running.value && !liveText.value ? { state: 'thinking' } : undefined;
    });
  }

  /** The messages, with the running answer as far as it has come. */
  function current(): Message[] {
    const all = messages.peek();
    return all.map((message) => (message === all.at(-1) ? { ...message, text: liveText.peek() } : message));
  }

  function amend(id: string | undefined, change: Partial<Message>): void {
    messages.value = current().map((message) => (message.id === id ? { ...message, ...change } : message));
  }

  function apply(event: StreamEvent): void {
    const earlier = () => messages.peek().slice(0, -1);
    if (event.type === 'text') {
      liveText.value += event.delta;
      activity.value = undefined;
    } else if (event.type === 'status') {
      activity.value = event;
    } else if (event.type === 'snapshot') {
      replace(event.messages);
    } else if (event.type === 'done' && running.peek()) {
      replace([...earlier(), event.message]);
    } else if (event.type === 'error' && running.peek()) {
      const { code, retryable } = event;
      amend(messages.peek().at(-1)?.id, { status: 'failed', error: { code, retryable } });
    }
  }

  return { messages, liveText, activity, running, replace, current, amend, apply };
}
