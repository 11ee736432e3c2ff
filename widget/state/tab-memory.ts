import { effect } from '@preact/signals';
import type { Host } from '../host.ts';
import type { Conversation, Question } from './conversation.ts';
import type { createFrame } from './frame.ts';
import { createSlot } from './storage.ts';

/** Stored in visitors' browsers: a change needs a migration. */
interface TabState {
  open?: boolean;
  enlarged?: boolean;
  unread?: boolean;
  awaiting?: boolean;
  draft?: string;
  unsent?: Question;
}

/** Carries the panel from one page of the site to the next. Returns a function that stops it. */
export function rememberInTab(
  host: Host,
  frame: ReturnType<typeof createFrame>,
  conversation: Conversation,
  dormant?: boolean,
) {
  const { storage, mode } = host.options;
  const slot = createSlot<TabState>(host.tabKey, storage === 'none' ? storage : 'session');
  const saved = slot.read() ?? {};
  // The words of someone who has signed out are not for the next person.
  const { draft = '', unsent } = dormant && host.identity === null ? {} : saved;

  frame.isEnlarged.value = saved.enlarged ?? false;
  frame.isUnread.value = saved.unread ?? false;
  conversation.awaiting.value = saved.awaiting ?? false;
  conversation.draft.value = draft;
  // On a phone the panel would hide the page that the visitor has just gone to.
  if (saved.open === undefined ? host.options.open : saved.open && !frame.isSmall.value) frame.show();
  // Its id makes sending it again harmless, but before `identify` it would start another conversation.
  if (unsent && dormant) conversation.giveBack(unsent);
  else if (unsent) conversation.ask(unsent.text, unsent.id);

  let wasOpen = saved.open !== undefined;
  return effect(() => {
    const open = frame.isOpen.value && mode !== 'inline';
    const state: TabState = {
      open,
      unread: frame.isUnread.value,
      awaiting: conversation.awaiting.value,
      draft: conversation.draft.value,
      unsent: conversation.unsent.value,
    };
    wasOpen ||= open;
    // Anything stored makes the next page load the panel. A visitor who closed it overrules `open`.
    const worthKeeping = Object.values(state).some(Boolean) || (wasOpen && host.options.open);
    slot.write(worthKeeping ? { ...state, enlarged: frame.isEnlarged.value } : undefined);
  });
}
