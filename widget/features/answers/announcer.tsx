import { useSignal, useSignalEffect } from '@preact/signals';
import type { Message } from '../../../shared/protocol.ts';
import en from '../../locales/en/answers.ts';
import type { PanelStrings } from '../../locales/en.ts';
import { wordError } from '../../state/strings.ts';
import { useChat, useStrings } from '../../ui/context.ts';
import { SpokenActions } from './features.tsx';

/** Long enough to be picked up. Left there, it would be met again by someone reading through the page. */
const KEPT_MS = 3000;

/** Tells a screen reader each answer once, whole. The log itself is silent, or every delta would be read. */
export function Announcer() {
  const { conversation } = useChat();
  const strings = useStrings(en);
  const said = useSignal<Message | string>('');

  useSignalEffect(() => {
    const answer = conversation.arrived.value;
    if (!answer) return;
    said.value = answer;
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

  const now = said.value;
  return (
    <div class="unseen" aria-live="polite" aria-atomic="true">
      {typeof now === 'string' ? now : spoken(now, strings)}
      {typeof now !== 'string' && (now.actions || now.confirmation) && <SpokenActions {...now} />}
    </div>
  );
}

function spoken(
  { text, status, error, truncated, author }: Message,
  strings: PanelStrings & typeof en,
): string {
  if (error) return wordError(strings, error.code);
  if (status === 'stopped') return strings.stopped;
  const words = text.replace(/\]\([^)]*\)|[*#`|[]|-{3,}/g, '');
  return [author?.name, words, truncated && strings.truncated].filter(Boolean).join(' ');
}
