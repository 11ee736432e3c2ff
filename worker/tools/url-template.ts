import type { User } from '../agent/tool.ts';

const PLACEHOLDER = /\{\s*([^{}\s]+)\s*\}/g;
export const USER_ID = 'user.id';

/** An HTTP tool's address, whose `{name}` places take values that can change nothing around them. */
export class UrlTemplate {
  readonly placeholders: string[];
  /** The query parameters that the owner wrote. */
  readonly ownQuery: string[];
  readonly #path: string;
  readonly #query: string;

  constructor(template: string) {
    const [, origin = '', path = '', query = ''] =
      /^(https?:\/\/[^/\\?#]+)([^?#]*)([^#]*)/i.exec(template) ?? [];
    if (!URL.canParse(origin) || /[{}]/.test(origin)) {
      throw new Error(
        'Its url must start with https:// and a fixed host. A {name} can only come after that.',
      );
    }
    if (template.includes('${'))
      throw new Error('Its url takes {name}, with no $. A secret can only go in a header.');
    this.#path = origin + path;
    this.#query = query;
    this.placeholders = Array.from((path + query).matchAll(PLACEHOLDER), ([, name = '']) => name);
    this.ownQuery = [...new URLSearchParams(query).keys()];
  }

  fill(args: Record<string, unknown>, user: User | undefined): URL {
    const encode = (_: string, name: string) => {
      const value = name === USER_ID ? user?.id : args[name];
      if (value === undefined || value === null || value === '') throw new Error(`"${name}" needs a value.`);
      return encodeURIComponent(asText(value));
    };
    const segments = this.#path.split('/').map((segment) => {
      const filled = segment.replace(PLACEHOLDER, encode);
      // Encoding leaves dots alone, and some servers decode a slash before they resolve the path.
      if (filled !== segment && /(^|%2F|%5C)\.{1,2}($|%2F|%5C|%3B)/.test(filled)) {
        throw new Error('A value in the path cannot be "." or "..".');
      }
      return filled;
    });
    return new URL(segments.join('/') + this.#query.replace(PLACEHOLDER, encode));
  }
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
