import type { HoldPoint, ScriptedReply } from './script.ts';

export interface Delta {
  fields: Record<string, unknown>;
  /** What it adds to the output that is billed. */
  text?: string;
  /** The hold point that follows this delta. */
  hold?: HoldPoint;
}

type CallPiece = { index: number; function: { name?: string; arguments: string } };

/** A reply as the API streams it, and the messages that a client may make of it. */
export function plan(reply: ScriptedReply) {
  const reasoning = [...pieces(reply.reasoning ?? 'Let me think.'), ''];
  const text = pieces(reply.text ?? (reply.calls ? '' : 'Here is an answer.'));
  const calls = (reply.calls ?? []).map(({ id, name, arguments: args }, index) => ({
    id: id ?? `${name}_${index}`,
    type: 'function',
    function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
  }));

  const deltas: Delta[] = [
    { fields: { role: 'assistant', content: '' } },
    ...holdingAfterFirst('reasoning', reasoning, (piece) => ({ reasoning_content: piece })),
    ...(reply.extra ? [{ fields: reply.extra }] : []),
    ...holdingAfterFirst('text', text, (piece) => ({ content: piece })),
    ...holdingAfterFirst('calls', calls.flatMap(callPieces), (piece) => ({ tool_calls: [piece] })),
  ];
  const message = {
    role: 'assistant',
    content: text.join(''),
    reasoning_content: reasoning.join(''),
    ...reply.extra,
    ...(calls.length > 0 && { tool_calls: calls }),
  };
  return { deltas, message, text };
}

export type Plan = ReturnType<typeof plan>;

function pieces(text: string | string[]): string[] {
  return Array.isArray(text) ? text : (text.match(/\s*\S+|\s+/g) ?? []);
}

function holdingAfterFirst<T extends string | CallPiece>(
  point: HoldPoint,
  items: T[],
  fieldsOf: (item: T) => Delta['fields'],
): Delta[] {
  return items.map((item, position) => ({
    fields: fieldsOf(item),
    text: typeof item === 'string' ? item : item.function.arguments,
    hold: position === 0 ? point : undefined,
  }));
}

function callPieces(call: { function: { name: string; arguments: string } }, index: number): CallPiece[] {
  const { name, arguments: args } = call.function;
  const rest = (args.match(/.{1,12}/gsu) ?? []).map((piece) => ({ index, function: { arguments: piece } }));
  return [{ index, ...call, function: { name, arguments: '' } }, ...rest];
}
