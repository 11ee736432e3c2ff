/** Seven digits or more, in any script, with whatever people put between them, and perhaps an extension. */
const PHONE = /^[+＋(（]*(\p{Nd}[\s\p{Pd}./()（）]*){7,20}((ext\.?|x|#)\s*\d+)?$/iu;

/** A number copied from a phone's contacts comes with invisible marks of direction. */
export function isPhoneNumber(text: string): boolean {
  return PHONE.test(text.replace(/\p{Cf}/gu, '').trim());
}
