import { useSignal } from '@preact/signals';
import type { Message } from '../../shared/protocol.ts';
import { useChat, useStrings } from './context.ts';
import { Feedback } from './features.tsx';
import { IconButton } from './icon.tsx';

const COPIED_MS = 1500;

export function AnswerTools({
  message: { id, text, rating },
  isLast,
}: {
  message: Message;
  isLast: boolean;
}) {
  const { conversation, config, frame } = useChat();
  const strings = useStrings();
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
          icon={copied.value ? 'check' : 'copy'}
          label={copied.value ? strings.copied : strings.copy}
          onClick={copy}
        />
      )}
      {isLast && <IconButton icon="retry" label={strings.retry} onClick={retry} />}
      {text && config.value?.features.feedback && <Feedback id={id} rating={rating} />}
    </div>
  );
}
