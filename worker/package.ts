// What `import … from 'kimi-chat-widget'` gives. These names are kept in every release.
export type { Message, Source } from '../shared/protocol.ts';
export { defineTool, type Tool, type ToolContext, type ToolOptions, type User } from './agent/tool.ts';
export type { HttpField, HttpToolOptions } from './config/http-tools.ts';
export { createChat } from './create-chat.ts';
export type { ChatOptions } from './setup.ts';
export { defineHttpTool } from './tools/http-tool.ts';
