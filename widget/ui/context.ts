import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Chat } from '../state/chat.ts';

/** What surrounds the panel's components. */
export interface Shell {
  chat: Chat;
  adopt(sheet: CSSStyleSheet): void;
  /** After a deploy this panel's other chunks are gone. Resolves to whether a newer panel has taken over. */
  moveToNewerPanel(): Promise<boolean>;
}

// `App` always provides it.
export const ShellContext = createContext(undefined as unknown as Shell);

export const useShell = () => useContext(ShellContext);
export const useChat = () => useShell().chat;
export const useStrings = () => useChat().strings.value;
