import { useSignal } from '@preact/signals';
import { useEffect } from 'preact/hooks';
import en from '../../locales/en/answers.ts';
import { useChat, useStrings } from '../../ui/context.ts';

const STILL_THINKING_SECONDS = 8;
const THINKING_LONG_SECONDS = 25;

/** What the assistant is doing while no text comes. */
export function Activity() {
  const activity = useChat().conversation.activity.value;
  return activity ? <Waiting state={activity.state} label={activity.label} /> : null;
}

/** The reasoning is hidden, so changing words and a clock show that it is still going on. */
function Waiting({ state, label }: { state: string; label?: string }) {
  const strings = useStrings(en);
  const elapsed = useSignal(0);
  const seconds = elapsed.value;

  useEffect(() => {
    const startedAt = Date.now();
    const timer = setInterval(() => (elapsed.value = Math.round((Date.now() - startedAt) / 1000)), 1000);
    return () => clearInterval(timer);
  }, [elapsed]);

  function words(): string {
    if (state === 'queued' || state === 'delayed' || state === 'reconnecting') return strings[state];
    if (label) return label;
    if (seconds >= THINKING_LONG_SECONDS) return strings.thinkingLong;
    return seconds >= STILL_THINKING_SECONDS ? strings.stillThinking : strings.thinking;
  }

  return (
    <p class="activity">
      <span class="dots">
        <i />
        <i />
        <i />
      </span>
      <span dir="auto">{words()}</span>
      {seconds >= STILL_THINKING_SECONDS && (
        <span class="clock">{`${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`}</span>
      )}
    </p>
  );
}
