import { useMemo } from 'preact/hooks';
import { TEXT_LIMITS } from '../../shared/limits.ts';
import { newId } from '../state/conversation.ts';
import { useChat, useStrings } from './context.ts';
import { Form } from './form.tsx';
import { loadMarkdown, markdown } from './load-markdown.ts';

/** The way to a person when the model cannot offer one. */
export function ContactForm() {
  const { conversation } = useChat();
  const strings = useStrings();
  // One id for every attempt, so that the owner hears once.
  const id = useMemo(newId, []);
  const asked = conversation.draft.peek() || conversation.messages.peek().at(-2)?.text;

  // Its styles come with that chunk, and a refusal may be the first thing on show.
  if (markdown.value === undefined) {
    void loadMarkdown();
    return null;
  }
  return (
    <Form
      class="card"
      thanks={strings.contactSent}
      submit={({ email = '', question = '' }) => conversation.handOff({ id, email, question })}
    >
      <h3>{strings.contact}</h3>
      <label>
        {strings.email}
        <input name="email" type="email" autocomplete="email" maxLength={TEXT_LIMITS.email} required />
      </label>
      <label>
        {strings.question}
        <textarea
          name="question"
          dir="auto"
          rows={2}
          defaultValue={asked}
          maxLength={TEXT_LIMITS.message}
          required
        />
      </label>
      <p class="note">{strings.contactNote}</p>
    </Form>
  );
}
