import { createChat } from './create-chat.ts';

const chat = createChat({ tools: [] });

export const { Conversation, Ledger, Outbox, SiteIndex } = chat;
export default chat.app;
