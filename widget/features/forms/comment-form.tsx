import { useSignal } from '@preact/signals';
import type { Rating } from '../../../shared/protocol.ts';
import { TEXT_LIMITS } from '../../../shared/text-limits.ts';
import en from '../../locales/en/forms.ts';
import { useChat, useStrings } from '../../ui/context.ts';
import { Form, Thanks } from './form.tsx';

export function CommentForm({ id, rating }: { id: string; rating: Rating }) {
  const { conversation } = useChat();
  const strings = useStrings(en);
  const isSent = useSignal(false);

  async function submit(fields: FormData) {
    await conversation.rate({ id, rating, comment: String(fields.get('comment')) });
    isSent.value = true;
  }

  if (isSent.value) return <Thanks>{strings.thanks}</Thanks>;
  return (
    <Form class="comment" submit={submit}>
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
  );
}
