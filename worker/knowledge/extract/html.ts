import { type Handler, Parser } from 'htmlparser2';
import { CRAWLER_NAME } from './directives.ts';
import { type Attributes, BLOCKS, isFurniture, isMain } from './html-roles.ts';
import type { Outline, Section } from './outline.ts';
import { SectionText } from './section-text.ts';

/** What an element inherits from those around it. */
interface Place {
  skipped?: boolean;
  main?: boolean;
  content?: boolean;
  title?: boolean;
  heading?: boolean;
  link?: boolean;
  preformatted?: boolean;
}

interface Draft extends Omit<Section, 'text'> {
  main: boolean;
  body: SectionText;
}

export function outlineHtml(html: string): Outline {
  const reader = new HtmlReader();
  new Parser(reader).end(html);
  return reader.outline();
}

class HtmlReader implements Partial<Handler> {
  readonly #places: Place[] = [];
  readonly #links: string[] = [];
  readonly #directives: string[] = [];
  #section = newDraft(0, false);
  readonly #sections = [this.#section];
  #title = '';
  #base: string | undefined;
  /** The last id with no text since. A heading often has its anchor on a wrapper, or just before it. */
  #nearbyId = '';

  onopentag(tag: string, attributes: Attributes): void {
    this.#noteMetadata(tag, attributes);
    const outer = this.#places.at(-1) ?? {};
    const opensMain = isMain(tag, attributes) && !outer.main;
    const level = Number(/^h([1-6])$/.exec(tag)?.[1] ?? 0);
    const place: Place = {
      skipped: !opensMain && (outer.skipped || isFurniture(tag, attributes, outer.content ?? false)),
      main: outer.main || opensMain,
      content: outer.content || opensMain || tag === 'article' || tag === 'section',
      title: tag === 'title' && !outer.skipped && !this.#title,
      heading: outer.heading || level > 0,
      link: outer.link || (tag === 'a' && !/^(mailto:|tel:|$)/.test(attributes.href ?? '')),
      preformatted: outer.preformatted || tag === 'pre',
    };
    this.#places.push(place);
    if (place.skipped) return;

    this.#nearbyId = attributes.id || (tag === 'a' && attributes.name) || this.#nearbyId;
    if (level > 0 || opensMain) this.#begin(level, place);
    if (place.heading && this.#nearbyId) this.#section.anchor = encodeURIComponent(this.#nearbyId);
    if (place.link && !outer.link) this.#section.body.links++;
    this.#separate(tag, place);
  }

  ontext(text: string): void {
    const place = this.#places.at(-1) ?? {};
    if (place.title) this.#title += text;
    if (place.skipped) return;
    if (text.trim()) this.#nearbyId = '';
    if (place.heading) this.#section.heading += text;
    else this.#section.body.add(place.preformatted ? text : text.replace(/\s+/g, ' '), place.link);
  }

  onclosetag(tag: string): void {
    const place = this.#places.pop() ?? {};
    const outer = this.#places.at(-1) ?? {};
    if (place.main && !outer.main) this.#begin(0, outer);
    else if (!place.skipped && BLOCKS.has(tag)) this.#separate(tag, place);
  }

  outline(): Outline {
    const hasMain = this.#sections.some(({ main, body }) => main && body.hasWords());
    const sections = this.#sections
      .filter(({ main }) => main || !hasMain)
      .flatMap(({ level, heading, anchor, body }) => {
        const text = body.withoutMenu();
        return text === undefined ? [] : { level, heading, anchor: anchor || textFragment(heading), text };
      });
    return {
      title: this.#title,
      sections,
      links: this.#links,
      base: this.#base,
      directives: this.#directives,
    };
  }

  #noteMetadata(tag: string, { href, name = '', content, rel = '' }: Attributes): void {
    if (tag === 'a' && href && !/\bnofollow\b/i.test(rel)) this.#links.push(href);
    if (tag === 'base') this.#base ??= href;
    if (tag === 'meta' && content && ['robots', CRAWLER_NAME].includes(name.toLowerCase())) {
      this.#directives.push(content);
    }
  }

  #begin(level: number, { main = false }: Place): void {
    this.#section = newDraft(level, main);
    this.#sections.push(this.#section);
  }

  #separate(tag: string, { heading }: Place): void {
    if (tag === 'td' || tag === 'th') this.#section.body.add(' | ');
    if (!BLOCKS.has(tag)) return;
    if (heading) this.#section.heading += ' ';
    else this.#section.body.endBlock();
  }
}

function newDraft(level: number, main: boolean): Draft {
  return { level, main, heading: '', anchor: '', body: new SectionText() };
}

/** Browsers can scroll to a heading that has no id, by its words. A hyphen is syntax there. */
function textFragment(heading: string): string {
  const words = heading.trim().replace(/\s+/g, ' ').toWellFormed();
  return words && `:~:text=${encodeURIComponent(words).replaceAll('-', '%2D')}`;
}
