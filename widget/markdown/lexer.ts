import { Lexer, type MarkedToken, Tokenizer } from 'marked';

const BOLD_BESIDE_CJK = /^\*\*(\*[^*\s][^*\n]*\*|(?!\s)(?:`[^`\n]*`|[^*`\n])+(?<!\s))\*\*(?!\*)/;
const WIDE_CHARACTER = /[\u2e80-\ud7af\uff00-\uffef]/;
const END_OF_ADDRESS = /[\u3000-\u303f\uff00-\uff20“”‘’،؛]|(?<=[a-z\d])[\u2e80-\ud7af]/i;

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

  /** In Chinese no space follows an address. */
  override url(source: string) {
    const link = super.url(source);
    const end = link?.raw.search(END_OF_ADDRESS) ?? -1;
    return end < 0 ? link : super.url(source.slice(0, end));
  }
}

export function lex(source: string): MarkedToken[] {
  const lexer = new Lexer({ gfm: true, breaks: true, tokenizer: new ChatTokenizer() });
  return (lexer.lex(source) as MarkedToken[]).map((token) => {
    // `[1]: https://…` that nothing refers to is a list of sources, and must not vanish.
    if (token.type !== 'def' || source.toLowerCase().split(`[${token.tag}]`).length > 2) return token;
    const text = `\\${token.raw.trim()}`;
    return { type: 'paragraph', raw: token.raw, text, tokens: lexer.inlineTokens(text) };
  });
}
