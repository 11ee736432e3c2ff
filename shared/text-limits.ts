// Apart from limits.ts, so that the panel does not carry what only its forms need.
import { MAX_MESSAGE_LENGTH } from './limits.ts';

/** The longest text that a visitor can send in each field, in UTF-16 units (`String.length`). */
export const TEXT_LIMITS = {
  message: MAX_MESSAGE_LENGTH,
  comment: 1000,
  email: 254,
  phone: 60,
  name: 100,
} as const;
