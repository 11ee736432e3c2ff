import { createChat } from './package.ts';

const chat = createChat({ tools: [] });

export const { Conversation, Directory, Ledger, Outbox, SiteIndex } = chat;
export default chat.app;
