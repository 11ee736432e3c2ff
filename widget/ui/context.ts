import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { PanelStrings, Strings } from '../locales/en.ts';
import type { Chat } from '../state/chat.ts';

// `App` always provides it.
export const ChatContext = createContext(undefined as unknown as Chat);

export const useChat = () => useContext(ChatContext);

/** A feature passes its own part of the English, which a translation or the owner's strings overrule. */
export function useStrings<Own extends Partial<Strings>>(english?: Own): PanelStrings & Own {
  return { ...(english as Own), ...useChat().strings.value };
}
