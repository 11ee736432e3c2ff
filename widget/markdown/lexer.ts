import { Lexer, type MarkedToken, Tokenizer, type Tokens } from 'marked';
import { formulaAt } from './formula.ts';
import { joinSteps } from './lists.ts';
import { countCells, escapePipesInCode } from './table-source.ts';
import { WorkLimit } from './work-limit.ts';

const BOLD_BESIDE_CJK = /^\*\*(\*[^*\s][^*\n]*\*|(?!\s)(?:`[^`\n]*`|[^*`\n])+(?<!\s))\*\*(?!\*)/;
const EMPHASIS_BESIDE_CJK = /^\*(?!\s)([^*`\n]+)(?<!\s)\*(?![*\d（(])/;
const STRIKE_BESIDE_CJK = /^~~(?!\s)([^~`\n]+)(?<!\s)~~(?!~)/;
const WIDE_CHARACTER = /[\u2e80-\ud7af\uff00-\uffef]/;
const END_OF_ADDRESS = /[\u3000-\u303f\uff00-\uff20“”‘’،؛]|(?<=[a-z\d])[\u2e80-\ud7af]/i;
/** A label in brackets, except where it starts its own definition. */
const REFERENCE = /(?<!^ {0,3})\[[^[\]]+\]|\[[^[\]]+\](?!:)/gm;
const MAX_ADDRESS_LENGTH = 4000;
/** As in `30*20*10 cm`. */
const TIMES_SIGN = /(?<=[\p{L}\d])\*(?=\d)/gu;
/** Read with the character before it: a mark before a space, inside a name, or for "times". */
const OPENS_NOTHING = /^(?:.?[*_]\s|[a-z\d](?:_|\*\d))/i;

/** GFM, as a chat needs it. */
class ChatTokenizer extends Tokenizer {
  readonly #limit: WorkLimit;
  readonly #masks = new Map<string, string>();

  constructor(limit: WorkLimit) {
    super();
    this.#limit = limit;
  }

  /** HTML is text: `List<String>` must show, and nothing may run. The one raw block is a formula. */
  override html(source: string): Tokens.HTML | undefined {
    const raw = formulaAt(source);
    if (!raw?.includes('\n')) return undefined;
    return { type: 'html', raw, text: raw, block: true, pre: false };
  }

  override tag() {
    return undefined;
  }

  override escape(source: string): Tokens.Escape | undefined {
    const raw = formulaAt(source);
    return raw ? { type: 'escape', raw, text: raw } : super.escape(source);
  }

  /** Text stops before a dollar sign, where a formula may start. */
  override inlineText(source: string) {
    const text = super.inlineText(source);
    const dollar = text?.raw.search(/(?<=[^$])\$/) ?? -1;
    this.#limit.scan(text?.raw.length ?? 0);
    return dollar < 0 ? text : super.inlineText(source.slice(0, dollar));
  }

  override emStrong(source: string, masked: string, previous = '') {
    if (!/^[*_]/.test(source) || OPENS_NOTHING.test(previous + source.slice(0, 2))) return undefined;
    const token =
      this.#besideCjk('strong', BOLD_BESIDE_CJK, source, previous) ??
      this.#besideCjk('em', EMPHASIS_BESIDE_CJK, source, previous) ??
      super.emStrong(source, this.#withoutTimesSigns(masked), previous);
    this.#limit.scan((token?.raw ?? source).length);
    return token;
  }

  /** One tilde is a range, as in `3~5 days`. */
  override del(source: string, masked: string, previous = '') {
    if (!source.startsWith('~~')) return undefined;
    const token =
      this.#besideCjk('del', STRIKE_BESIDE_CJK, source, previous) ?? super.del(source, masked, previous);
    this.#limit.scan((token?.raw ?? source).length);
    return token;
  }

  /** In Chinese no space follows an address. */
  override url(source: string) {
    // The search for an email address reads to the end of the word, from each mark in it.
    this.#limit.scan(source.search(/[^\w.+-]|$/));
    const link = super.url(source.slice(0, MAX_ADDRESS_LENGTH));
    const end = link?.raw.search(END_OF_ADDRESS) ?? -1;
    return end < 0 ? link : super.url(source.slice(0, end));
  }

  override list(source: string) {
    return joinSteps(source, (rest) => super.list(rest));
  }

  override table(source: string) {
    if (!/^.*\n[ :-]*[|:]/.test(source)) return undefined;
    const [block] = this.rules.block.table.exec(source) ?? [];
    if (!block) return undefined;
    const lines = block.trimEnd().split('\n');
    const columns = countCells(lines[1] ?? '');
    this.#limit.addCells(columns * lines.length);
    const table = super.table(lines.map((line) => escapePipesInCode(line, columns)).join('\n'));
    return table && { ...table, raw: lines.join('\n') };
  }

  /** CommonMark wants a space beside a mark that has punctuation inside, and Chinese has no spaces. */
  #besideCjk<Type extends string>(type: Type, pattern: RegExp, source: string, previous: string) {
    const [raw, text = ''] = pattern.exec(source) ?? [];
    if (!raw || !WIDE_CHARACTER.test(previous + source.slice(0, raw.length + 1))) return undefined;
    return { type, raw, text, tokens: this.lexer.inlineTokens(text) };
  }

  /** marked looks for a closing mark in a masked copy of the paragraph, the same for each opening mark. */
  #withoutTimesSigns(masked: string): string {
    const result = this.#masks.get(masked) ?? masked.replace(TIMES_SIGN, 'x');
    this.#masks.set(masked, result);
    return result;
  }
}

/** Throws if the text is nested too deeply, or would take too much work. */
export function lex(source: string): MarkedToken[] {
  const limit = new WorkLimit(source.length);
  const lexer = new Lexer({
    gfm: true,
    breaks: true,
    tokenizer: new ChatTokenizer(limit),
  });
  const references = new Set(source.toLowerCase().match(REFERENCE));
  return (lexer.lex(source) as MarkedToken[]).map((token) => {
    // `[1]: https://…` that nothing refers to is a list of sources, and must not vanish.
    if (token.type !== 'def' || references.has(`[${token.tag}]`)) return token;
    const text = `\\${token.raw.trim()}`;
    return { type: 'paragraph', raw: token.raw, text, tokens: lexer.inlineTokens(text) };
  });
}
