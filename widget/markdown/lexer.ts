import { Lexer, type MarkedToken, Tokenizer } from 'marked';

const BOLD_BESIDE_CJK = /^\*\*([^*\s](?:[^*\n]*[^*\s])?)\*\*(?!\*)/;
const WIDE_CHARACTER = /[\u2e80-\ud7af\uff00-\uffef]/;
const WIDE_PUNCTUATION = /[\u3000-\u303f\uff00-\uff20]/;

/** GFM, as a chat needs it. */
class ChatTokenizer extends Tokenizer {
  // HTML is text: `List<String>` must show, and nothing may run.
  override html() {
    return undefined;
  }

  override tag() {
    return undefined;
  }

  /** CommonMark wants a space beside `**` where there is punctuation inside, and Chinese has no spaces. */
  override emStrong(source: string, masked: string, previous = '') {
    const [raw, text = ''] = BOLD_BESIDE_CJK.exec(source) ?? [];
    if (raw && WIDE_CHARACTER.test(previous + source.slice(0, raw.length + 1))) {
      return { type: 'strong' as const, raw, text, tokens: this.lexer.inlineTokens(text) };
    }
    return super.emStrong(source, masked, previous);
  }

  /** One tilde is a range, as in `3~5 days`. */
  override del(...args: Parameters<Tokenizer['del']>) {
    return args[0].startsWith('~~') ? super.del(...args) : undefined;
  }

  /** A Chinese full stop ends an address, though no space follows it. */
  override url(source: string) {
    const end = super.url(source)?.raw.search(WIDE_PUNCTUATION);
    return end === undefined ? undefined : super.url(end < 0 ? source : source.slice(0, end));
  }
}

export function lex(source: string): MarkedToken[] {
  return new Lexer({ gfm: true, breaks: true, tokenizer: new ChatTokenizer() }).lex(source) as MarkedToken[];
}
