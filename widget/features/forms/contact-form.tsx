import { useMemo } from 'preact/hooks';
import { TEXT_LIMITS } from '../../../shared/limits.ts';
import en from '../../locales/en/forms.ts';
import { newId } from '../../state/sender.ts';
import type { Contact } from '../../state/tab-memory.ts';
import { useChat, useStrings } from '../../ui/context.ts';
import { IconButton } from '../../ui/icon.tsx';
import { Form, Thanks } from './form.tsx';

/** The way to a person. What is typed belongs to the conversation, so it outlives this form and this page. */
export function ContactForm({ isOffered }: { isOffered: boolean }) {
  const { conversation, frame } = useChat();
  const strings = useStrings(en);
  const { contact, draft, messages } = conversation;
  const blank = useMemo((): Contact => {
    const asked = messages.peek().findLast(({ role }) => role === 'user')?.text;
    return { id: newId(), email: '', question: draft.peek() || (asked ?? '') };
  }, [draft, messages]);
  const shown = contact.value ?? blank;
  const edit = (change: Partial<Contact>) => (contact.value = { ...shown, ...change });

  async function submit() {
    const { id, email, question } = shown;
    edit({});
    await conversation.call('POST /handoff', { id, email, question });
    edit({ sentAfter: messages.peek().length });
  }

  function dismiss() {
    contact.value = undefined;
    frame.focus();
  }

  if (shown.sentAfter !== undefined) {
    return (
      <Thanks>
        {strings.contactSent} <bdi>({shown.email})</bdi>
      </Thanks>
    );
  }
  return (
    <Form class="card" submit={submit}>
      <div class="card-title">
        <h3>{strings.contact}</h3>
        {!isOffered && <IconButton icon="close" label={strings.close} onClick={dismiss} />}
      </div>
      <label>
        {strings.email}
        <input
          name="email"
          type="email"
          autocomplete="email"
          value={shown.email}
          onInput={({ currentTarget }) => edit({ email: currentTarget.value })}
          maxLength={TEXT_LIMITS.email}
          required
        />
      </label>
      <label>
        {strings.question}
        <textarea
          name="question"
          dir="auto"
          rows={2}
          value={shown.question}
          onInput={({ currentTarget }) => edit({ question: currentTarget.value })}
          maxLength={TEXT_LIMITS.message}
          required
        />
      </label>
      <p class="note">{strings.contactNote}</p>
    </Form>
  );
}
