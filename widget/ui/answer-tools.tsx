import { useSignal } from '@preact/signals';
import { TEXT_LIMITS } from '../../shared/limits.ts';
import type { Message, Rating } from '../../shared/protocol.ts';
import { asChatError } from '../transport/request.ts';
import { useChat, useStrings } from './context.ts';
import { Form } from './form.tsx';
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
  const justRated = useSignal(false);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      copied.value = true;
      setTimeout(() => (copied.value = false), COPIED_MS);
    } catch {
      // A page served over plain HTTP has no clipboard.
    }
  }

  function rate(chosen: Rating) {
    conversation.rate({ id, rating: chosen === rating ? null : chosen }).then(
      () => (justRated.value = true),
      (thrown) => conversation.report(asChatError(thrown)),
    );
  }

  function retry() {
    conversation.retry();
    frame.focus();
  }

  return (
    <>
      <div class="actions">
        {text && (
          <IconButton
            icon={copied.value ? 'check' : 'copy'}
            label={copied.value ? strings.copied : strings.copy}
            onClick={copy}
          />
        )}
        {text && config.value?.features.feedback && (
          <>
            <IconButton
              icon="thumb"
              label={strings.helpful}
              pressed={rating === 'up'}
              onClick={() => rate('up')}
            />
            <IconButton
              icon="thumb"
              class="turned"
              label={strings.unhelpful}
              pressed={rating === 'down'}
              onClick={() => rate('down')}
            />
          </>
        )}
        {isLast && <IconButton icon="retry" label={strings.retry} onClick={retry} />}
      </div>
      {rating && justRated.value && (
        <Form
          key={rating}
          class="comment"
          thanks={strings.thanks}
          submit={({ comment }) => conversation.rate({ id, rating, comment })}
        >
          <input
            name="comment"
            dir="auto"
            aria-label={strings.comment}
            placeholder={strings.comment}
            maxLength={TEXT_LIMITS.comment}
            autocomplete="off"
            required
          />
        </Form>
      )}
    </>
  );
}
