// Every request that the real API is known to answer with a 400, in the words that it is known to use.
import { type ChatMessage, type ChatRequest, declaredTools } from './request.ts';
import { schemaFault } from './schema-faults.ts';
import type { AccountOptions } from './script.ts';

const UNANSWERED =
  "an assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'";

export function requestFault(request: ChatRequest, options: AccountOptions): string | undefined {
  return toolsFault(request) ?? historyFault(request.messages, options);
}

function toolsFault(request: ChatRequest): string | undefined {
  const tools = declaredTools(request);
  if (request.response_format) {
    return tools.length > 0
      ? 'response_format does not go with tools'
      : schemaFault(request.response_format.json_schema.schema);
  }
  if (typeof request.tool_choice === 'object') return 'a specified function is incompatible with thinking';
  if (request.tool_choice === 'required' && tools.length === 0) return '"required" needs a declared function';
  if (new Set(tools.map(({ name }) => name)).size < tools.length) return 'a function is declared twice';
  for (const { name, parameters } of tools) {
    const fault = schemaFault(parameters);
    if (fault) return `the parameters of ${name} are not a valid schema: ${fault}`;
  }
}

function historyFault(messages: ChatMessage[], options: AccountOptions): string | undefined {
  let unanswered = new Set<string | undefined>();
  for (const message of messages) {
    if (message.role === 'tool') {
      if (!unanswered.delete(message.tool_call_id)) return 'tokenization failed: tool_call_id  is not found';
    } else {
      if (unanswered.size > 0) return UNANSWERED;
      unanswered = new Set(message.tool_calls?.map(({ id }) => id));
    }
    const fault = messageFault(message, options);
    if (fault) return fault;
  }
  if (unanswered.size > 0) return UNANSWERED;
}

function messageFault(message: ChatMessage, options: AccountOptions): string | undefined {
  const { role, content, tools, tool_calls: calls = [] } = message;
  if (tools)
    return role === 'system' && content === undefined ? undefined : 'tools need a message of their own';
  if (!content?.trim() && calls.length === 0) {
    return role === 'assistant'
      ? "the message with role 'assistant' must not be empty"
      : 'text content is empty';
  }
  if (new Set(calls.map(({ id }) => id)).size < calls.length) return 'a tool call id is duplicated';
  if (calls.some((call) => !call.function.name)) return 'a tool call has no name';
  if (options.refuseBadArguments && calls.some((call) => !isJson(call.function.arguments))) {
    return 'the arguments of a tool call are not valid JSON';
  }
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
