import * as z from 'zod';

const tool = z.object({
  type: z.literal('function'),
  function: z.object({
    name: z.string().regex(/^[a-zA-Z][a-zA-Z0-9_-]{0,63}$/),
    description: z.string().optional(),
    parameters: z.record(z.string(), z.unknown()),
  }),
});

const call = z.object({
  id: z.string(),
  function: z.object({ name: z.string().default(''), arguments: z.string().default('') }),
});

const message = z.object({
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  content: z.string().nullish(),
  tool_calls: z.array(call).optional(),
  tool_call_id: z.string().optional(),
  tools: z.array(tool).optional(),
});

/** Strict, so `thinking` and every sampling parameter are refused. */
export const requestSchema = z.strictObject({
  model: z.string(),
  messages: z.array(message).min(1),
  stream: z.literal(true),
  stream_options: z.object({ include_usage: z.boolean() }).optional(),
  reasoning_effort: z.enum(['low', 'high', 'max']).optional(),
  max_completion_tokens: z.int().positive(),
  prompt_cache_key: z.string().optional(),
  safety_identifier: z.string().optional(),
  response_format: z
    .object({
      type: z.literal('json_schema'),
      json_schema: z.object({
        name: z.string(),
        strict: z.boolean(),
        schema: z.record(z.string(), z.unknown()),
      }),
    })
    .optional(),
  tools: z.array(tool).default([]),
  tool_choice: z.union([z.enum(['auto', 'none', 'required']), z.looseObject({})]).default('auto'),
});

export type ChatRequest = z.output<typeof requestSchema>;
export type ChatMessage = ChatRequest['messages'][number];
export type ChatTool = ChatRequest['tools'][number]['function'];

/** The top-level tools, and those that messages have loaded. */
export function declaredTools({ tools, messages }: ChatRequest): ChatTool[] {
  return [...tools, ...messages.flatMap((item) => item.tools ?? [])].map((item) => item.function);
}
