import { useSignal } from '@preact/signals';
import type { ComponentChildren, TargetedSubmitEvent } from 'preact';
import { wordError } from '../../state/strings.ts';
import { asChatError } from '../../transport/request.ts';
import { useChat, useStrings } from '../../ui/context.ts';

interface FormProps {
  class: string;
  submit(fields: FormData): Promise<unknown>;
  children: ComponentChildren;
}

/** A form that keeps what was typed, and says why, when it cannot be sent. */
export function Form({ submit, children, class: className }: FormProps) {
  const { frame } = useChat();
  const strings = useStrings();
  const isSending = useSignal(false);
  const errorCode = useSignal('');

  async function onSubmit(event: TargetedSubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (isSending.value) return;
    isSending.value = true;
    errorCode.value = '';
    try {
      await submit(new FormData(event.currentTarget));
      frame.focus();
    } catch (thrown) {
      isSending.value = false;
      errorCode.value = asChatError(thrown).code;
    }
  }

  return (
    <form class={className} onSubmit={onSubmit}>
      {children}
      <button type="submit" class="button primary" aria-disabled={isSending.value}>
        {strings.send}
      </button>
      {errorCode.value && (
        <p class="note" role="alert">
          {wordError(strings, errorCode.value)}
        </p>
      )}
    </form>
  );
}

/** Takes a form's place once it is sent. */
export function Thanks({ children }: { children: ComponentChildren }) {
  return (
    <p class="note" role="alert">
      {children}
    </p>
  );
}
