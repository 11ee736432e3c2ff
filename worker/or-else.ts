import * as z from 'zod/mini';

/** Takes `fallback` for a value that is missing or does not fit. `z.catch` would bundle all of zod's utilities. */
export function orElse<Schema extends z.ZodMiniType, Fallback>(schema: Schema, fallback: Fallback) {
  return z.pipe(
    z.optional(z.unknown()),
    z.transform((value): z.output<Schema> | Fallback => schema.safeParse(value).data ?? fallback),
  );
}
