import { useSignal } from '@preact/signals';
import type { Message } from '../../../shared/protocol.ts';
import en from '../../locales/en/answers.ts';
import { useChat, useStrings } from '../../ui/context.ts';
import { IconButton } from '../../ui/icon.tsx';
import { Feedback } from './features.tsx';

const COPY =
  'M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2zM5 15q-1 0-1-2V6q0-2 2-2h7q2 0 2 1';
const RETRY = 'M19 5v5h-5M19 10a7.5 7.5 0 1 0-.5 6';
const COPIED_MS = 1500;

export function AnswerTools({
  message: { id, text, rating },
  isLast,
}: {
  message: Message;
  isLast: boolean;
}) {
  const { conversation, config, frame } = useChat();
  const strings = useStrings(en);
  const copied = useSignal(false);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      copied.value = true;
      setTimeout(() => (copied.value = false), COPIED_MS);
    } catch {
      // A page served over plain HTTP has no clipboard.
    }
  }

  function retry() {
    conversation.retry();
    frame.focus();
  }

  return (
    <div class="actions">
      {text && (
        <IconButton
          icon={copied.value ? 'check' : COPY}
          label={copied.value ? strings.copied : strings.copy}
          onClick={copy}
        />
      )}
      {isLast && <IconButton icon={RETRY} label={strings.retry} onClick={retry} />}
      {text && config.value?.features.feedback && <Feedback id={id} rating={rating} />}
    </div>
  );
}
