// A source's words are a stranger's. They are shown and stored, and never run.

/** What moves a cursor, reorders a line or cannot be seen. */
export const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Anything but a string counts as no text. */
export function shorten(text: unknown, maxLength: number): string {
  const trimmed = typeof text === 'string' ? text.trim() : '';
  return trimmed.length > maxLength ? `${trimmed.slice(0, maxLength - 1).toWellFormed()}…` : trimmed;
}

/** Safe for a terminal, and for a visitor's screen. */
export function oneLine(text: unknown, maxLength: number): string {
  const plain = typeof text === 'string' ? text.replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, ' ') : '';
  return shorten(plain, maxLength);
}

export const MAX_DESCRIPTION = 1024;
export const MAX_LABEL = 80;
