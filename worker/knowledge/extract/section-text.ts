/** A section with this many links, and little else, is a menu or a table of contents. */
const MENU_LINKS = 5;
const MENU_LINK_SHARE = 0.8;

/** A block with this many letters outside links says something, even beside a menu. */
const PROSE_LETTERS = 30;

interface Block {
  text: string;
  unlinkedLetters: number;
}

/** The text under one heading, gathered block by block, with how much of it is links. */
export class SectionText {
  links = 0;
  #letters = 0;
  #block: Block = { text: '', unlinkedLetters: 0 };
  readonly #blocks = [this.#block];

  add(text: string, isLinked = false): void {
    const letters = text.replace(/[^\p{L}\p{N}]+/gu, '').length;
    this.#letters += letters;
    this.#block.text += text;
    if (!isLinked) this.#block.unlinkedLetters += letters;
  }

  endBlock(): void {
    this.#block = { text: '', unlinkedLetters: 0 };
    this.#blocks.push(this.#block);
  }

  hasWords(): boolean {
    return this.#letters > 0;
  }

  /** Undefined if the section is nothing but a menu. */
  withoutMenu(): string | undefined {
    const unlinked = this.#blocks.reduce((sum, block) => sum + block.unlinkedLetters, 0);
    const isMenu = this.links >= MENU_LINKS && this.#letters - unlinked > this.#letters * MENU_LINK_SHARE;
    if (!isMenu) return linesOf(this.#blocks);
    return linesOf(this.#blocks.filter((block) => block.unlinkedLetters >= PROSE_LETTERS)) || undefined;
  }
}

function linesOf(blocks: Block[]): string {
  return blocks
    .map(({ text }) => text.trim())
    .filter(Boolean)
    .join('\n');
}
