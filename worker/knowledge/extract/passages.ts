import {
  MAX_ADDRESS_LENGTH,
  MAX_HEADING_LENGTH,
  MAX_PASSAGE_BYTES,
  MAX_PASSAGES_PER_PAGE,
} from '../limits.ts';
import type { Passage } from '../page.ts';
import type { Section } from './outline.ts';

/** Where to cut a long section, best first. */
const BREAKS = ['\n', '. ', '。', ' '];

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim().slice(0, MAX_HEADING_LENGTH).toWellFormed();
}

export function passagesOf(sections: Section[]): Passage[] {
  const passages: Passage[] = [];
  let trail: Section[] = [];
  for (const [index, section] of sections.entries()) {
    // The top heading repeats the title, so it stays out of the trail of those below it.
    trail = [...trail.filter(({ level }) => level > 1 && level < section.level), section];
    const heading = trail
      .slice(-2)
      .map((step) => oneLine(step.heading))
      .filter(Boolean)
      .join(' › ');
    const anchor = section.anchor.length <= MAX_ADDRESS_LENGTH ? section.anchor : '';
    // A heading with nothing under it can be the whole message: "Closed until Monday".
    const leadsOn = (sections[index + 1]?.level ?? 0) > section.level && section.level > 1;
    const body = section.text.trim() || (leadsOn ? '' : oneLine(section.heading));
    for (const text of pieces(body)) {
      if (passages.push({ heading, anchor, text }) === MAX_PASSAGES_PER_PAGE) return passages;
    }
  }
  return passages;
}

function* pieces(text: string): Generator<string> {
  const encoder = new TextEncoder();
  const room = new Uint8Array(MAX_PASSAGE_BYTES);
  let rest = text;
  while (rest) {
    const fits = rest.slice(0, encoder.encodeInto(rest.slice(0, MAX_PASSAGE_BYTES + 1), room).read);
    const end = fits.length === rest.length ? fits.length : lastBreak(fits);
    yield rest.slice(0, end).trimEnd();
    rest = rest.slice(end).trimStart();
  }
}

function lastBreak(text: string): number {
  const ends = BREAKS.map((mark) => text.lastIndexOf(mark) + 1);
  return ends.find((end) => end > text.length / 2) ?? text.length;
}
