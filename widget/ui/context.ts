import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Chat } from '../state/chat.ts';

// `App` always provides it.
export const ChatContext = createContext(undefined as unknown as Chat);

export const useChat = () => useContext(ChatContext);
export const useStrings = () => useChat().strings.value;
