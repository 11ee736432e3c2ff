import { useSignal, useSignalEffect } from '@preact/signals';
import type { Message } from '../../shared/protocol.ts';
import type { Strings } from '../locales/en.ts';
import { wordError, wordOutcome } from '../state/strings.ts';
import { useChat } from './context.ts';

/** Long enough to be picked up. Left there, it would be met again by someone reading through the page. */
const KEPT_MS = 3000;

/** Tells a screen reader each answer once, whole. The log itself is silent, or every delta would be read. */
export function Announcer() {
  const { conversation, strings } = useChat();
  const said = useSignal('');

  useSignalEffect(() => {
    const answer = conversation.arrived.value;
    if (!answer) return;
    const actions = (answer.actions ?? []).map(
      ({ summary, outcome }) => `${wordOutcome(strings.peek(), outcome)}: ${summary}.`,
    );
    said.value = [...actions, spoken(answer, strings.peek())].join(' ');
    const timer = setTimeout(() => (said.value = ''), KEPT_MS);
    return () => clearTimeout(timer);
  });
  useSignalEffect(() => {
    if (conversation.running.value) said.value = strings.peek().thinking;
    else if (said.peek() === strings.peek().thinking) said.value = '';
  });

  useSignalEffect(() => {
    if (conversation.activity.value?.state === 'delayed') said.value = strings.peek().delayed;
  });

  return (
    <div class="unseen" aria-live="polite" aria-atomic="true">
      {said}
    </div>
  );
}

function spoken({ text, status, error, truncated, confirmation }: Message, strings: Strings): string {
  if (error) return wordError(strings, error.code);
  if (status === 'stopped') return strings.stopped;
  const words = text.replace(/\]\([^)]*\)|[*#`|[]|-{3,}/g, '');
  const question = confirmation && `${strings.confirmTitle} ${confirmation.summary}`;
  return [words, truncated && strings.truncated, question].filter(Boolean).join(' ');
}
