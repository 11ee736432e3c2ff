import { useSignal, useSignalEffect } from '@preact/signals';
import type { Message } from '../../../shared/protocol.ts';
import en from '../../locales/en/answers.ts';
import type { PanelStrings } from '../../locales/en.ts';
import { wordError, wordOutcome } from '../../state/strings.ts';
import { useChat, useStrings } from '../../ui/context.ts';

/** Long enough to be picked up. Left there, it would be met again by someone reading through the page. */
const KEPT_MS = 3000;

/** Tells a screen reader each answer once, whole. The log itself is silent, or every delta would be read. */
export function Announcer() {
  const { conversation } = useChat();
  const strings = useStrings(en);
  const said = useSignal('');

  useSignalEffect(() => {
    const answer = conversation.arrived.value;
    if (!answer) return;
    const actions = (answer.actions ?? []).map(
      ({ summary, outcome }) => `${wordOutcome(strings, outcome)}: ${summary}.`,
    );
    said.value = [...actions, spoken(answer, strings)].join(' ');
    const timer = setTimeout(() => (said.value = ''), KEPT_MS);
    return () => clearTimeout(timer);
  });
  useSignalEffect(() => {
    if (conversation.running.value) said.value = strings.thinking;
    else if (said.peek() === strings.thinking) said.value = '';
  });

  useSignalEffect(() => {
    if (conversation.activity.value?.state === 'delayed') said.value = strings.delayed;
  });

  return (
    <div class="unseen" aria-live="polite" aria-atomic="true">
      {said}
    </div>
  );
}

function spoken(
  { text, status, error, truncated, confirmation, author }: Message,
  strings: PanelStrings & typeof en,
): string {
  if (error) return wordError(strings, error.code);
  if (status === 'stopped') return strings.stopped;
  const words = text.replace(/\]\([^)]*\)|[*#`|[]|-{3,}/g, '');
  const question = confirmation && `${strings.confirmTitle} ${confirmation.summary}`;
  return [author?.name, words, truncated && strings.truncated, question].filter(Boolean).join(' ');
}
