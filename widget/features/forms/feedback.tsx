import { useSignal } from '@preact/signals';
import type { Message, Rating } from '../../../shared/protocol.ts';
import en from '../../locales/en/forms.ts';
import { asChatError } from '../../transport/request.ts';
import { useChat, useStrings } from '../../ui/context.ts';
import { IconButton } from '../../ui/icon.tsx';
import { CommentForm } from './comment-form.tsx';

const THUMB = 'M8 11l4-7q3 0 2 6h4q2.5 0 2 2.5l-1.3 5.5q-.5 2-2.5 2H4v-9h4v9';

/** The thumbs, and after a press the place for a comment. */
export function Feedback({ id, rating }: Pick<Message, 'id' | 'rating'>) {
  const { conversation } = useChat();
  const strings = useStrings(en);
  const justRated = useSignal(false);

  function rate(chosen: Rating) {
    conversation.rate({ id, rating: chosen === rating ? null : chosen }).then(
      () => (justRated.value = true),
      (thrown) => conversation.problems.report(asChatError(thrown), () => rate(chosen)),
    );
  }

  return (
    <>
      <IconButton icon={THUMB} label={strings.helpful} pressed={rating === 'up'} onClick={() => rate('up')} />
      <IconButton
        icon={THUMB}
        class="turned"
        label={strings.unhelpful}
        pressed={rating === 'down'}
        onClick={() => rate('down')}
      />
      {rating && justRated.value && (
        <div class="under-thumbs">
          <CommentForm key={rating} id={id} rating={rating} />
        </div>
      )}
    </>
  );
}
