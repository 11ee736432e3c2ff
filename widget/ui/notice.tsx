import type { Problem } from '../state/connection.ts';
import { wordError } from '../state/strings.ts';
import { ContactForm } from './contact-form.tsx';
import { useChat, useStrings } from './context.ts';

const NO_MODEL = ['model_unavailable', 'budget_exhausted', 'paused', 'misconfigured'];

interface NoticeProps extends Problem {
  role?: 'alert';
  /** False for an old failure, which the conversation has moved on from. */
  offersHelp: boolean;
}

/** What went wrong, and the way forward. */
export function Notice({ code, retry, role, offersHelp }: NoticeProps) {
  const { conversation, config, frame } = useChat();
  const strings = useStrings();
  const isFull = offersHelp && code === 'conversation_full';
  const act = isFull ? conversation.reset : retry;
  // A misconfigured Worker gives out no sessions, and the form needs one.
  const canContact =
    NO_MODEL.includes(code) && (code !== 'misconfigured' || conversation.messages.value.length > 0);

  function onClick() {
    act?.();
    frame.focus();
  }

  return (
    <>
      <div class="notice" role={role}>
        <p>{wordError(strings, code)}</p>
        {act && (
          <button type="button" class="button" onClick={onClick}>
            {isFull ? strings.newConversation : strings.retry}
          </button>
        )}
      </div>
      {offersHelp && canContact && config.value?.features.handoff && <ContactForm />}
    </>
  );
}
