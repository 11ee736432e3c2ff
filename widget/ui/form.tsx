import { useSignal } from '@preact/signals';
import type { ComponentChildren, TargetedSubmitEvent } from 'preact';
import { wordError } from '../state/strings.ts';
import { asChatError } from '../transport/request.ts';
import { useChat, useStrings } from './context.ts';

interface FormProps {
  class: string;
  /** Takes the form's place once it is sent. */
  thanks: string;
  submit(fields: Record<string, string | undefined>): Promise<unknown>;
  children: ComponentChildren;
}

/** A form that keeps what was typed, and says why, when it cannot be sent. */
export function Form({ thanks, submit, children, class: className }: FormProps) {
  const { frame } = useChat();
  const strings = useStrings();
  const state = useSignal<'ready' | 'sending' | 'sent'>('ready');
  const errorCode = useSignal('');

  async function onSubmit(event: TargetedSubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (state.value !== 'ready') return;
    state.value = 'sending';
    errorCode.value = '';
    try {
      await submit(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
      state.value = 'sent';
      frame.focus();
    } catch (thrown) {
      state.value = 'ready';
      errorCode.value = asChatError(thrown).code;
    }
  }

  if (state.value === 'sent') {
    return (
      <p class="note" role="alert">
        {thanks}
      </p>
    );
  }
  return (
    <form class={className} onSubmit={onSubmit}>
      {children}
      <button type="submit" class="button primary" aria-disabled={state.value === 'sending'}>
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
