import * as z from 'zod/mini';
import { isRecord } from '../is-record.ts';
import { SettingError } from './problem.ts';
import { structured } from './values.ts';

const words = z.string().check(z.trim(), z.minLength(1));
const yesOrNo = z.optional(z.union([z.boolean(), z.stringbool()], 'Use true or false'));
const table = <Schema extends z.ZodMiniType>(schema: Schema) => z.pipe(z.transform(structured), schema);

const httpTool = z.strictObject({
  name: words,
  description: words,
  url: words,
  method: z._default(
    z.pipe(words.check(z.toUpperCase()), z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE'])),
    'GET',
  ),
  parameters: z._default(table(z.record(z.string(), z.unknown())), {}),
  headers: z._default(table(z.record(z.string(), z.coerce.string())), {}),
  label: z.optional(words),
  confirm: yesOrNo,
  deferred: yesOrNo,
  signIn: yesOrNo,
});

export type HttpToolSetting = z.output<typeof httpTool>;

const FIELDS = Object.keys(httpTool.shape);

export function httpTools(value: unknown): HttpToolSetting[] {
  return [structured(value)].flat().map((item, position) => {
    const fields = isRecord(item) ? withUsualSpelling(item) : {};
    const parsed = httpTool.safeParse(fields);
    if (parsed.success) return parsed.data;
    const faults = parsed.error.issues.map(({ path, message }) => [...path, message].join(': '));
    const which = typeof fields.name === 'string' ? `"${fields.name}"` : `number ${position + 1}`;
    throw new SettingError(
      `has a fault in tool ${which}. ${faults.join('. ')}.`,
      `Its fields: ${FIELDS.join(', ')}.`,
    );
  });
}

/** `sign_in` and `URL` mean `signIn` and `url`. */
function withUsualSpelling(item: Record<string, unknown>): Record<string, unknown> {
  const fold = (key: string) => key.toLowerCase().replace(/[\s_-]/g, '');
  const usual = (key: string) => FIELDS.find((field) => fold(field) === fold(key)) ?? key;
  return Object.fromEntries(Object.entries(item).map(([key, value]) => [usual(key), value]));
}
