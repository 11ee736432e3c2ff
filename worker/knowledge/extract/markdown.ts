import type { Outline, Section } from './outline.ts';

const FRONT_MATTER = /^---\n([\s\S]*?)\n---\n/;
const FENCE = /^ {0,3}(```+|~~~+)/;
const HEADING = /^ {0,3}(#{1,6})\s+(.*)/;
const UNDERLINE = /^(=+|-+)\s*$/;
const LINK_TARGET = /\]\(<?([^\s()<>]+)/g;

/** The text stays Markdown, which the model reads well. A browser shows it raw, so it has no anchors. */
export function outlineMarkdown(source: string): Outline {
  const markdown = source.replaceAll('\r\n', '\n');
  const [frontMatter = '', fields = ''] = FRONT_MATTER.exec(markdown) ?? [];
  const lines = markdown.slice(frontMatter.length).split('\n');
  let section: Section = { level: 0, heading: '', anchor: '', text: '' };
  const sections = [section];
  let openFence: string | undefined;

  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const fence = FENCE.exec(line)?.[1];
    if (!openFence) openFence = fence;
    else if (fence?.startsWith(openFence)) openFence = undefined;

    const [, hashes, marked = line] = HEADING.exec(line) ?? [];
    const standsAlone = !hashes && !fence && line.trim() && !lines[index - 1]?.trim();
    const underline = standsAlone && UNDERLINE.exec(lines[index + 1] ?? '')?.[1];
    if (openFence || !(hashes || underline)) {
      section.text += `${line}\n`;
      continue;
    }
    if (underline) index++;
    const level = hashes?.length ?? (underline && underline[0] === '=' ? 1 : 2);
    section = { level, heading: marked.replace(/\s#+\s*$/, ''), anchor: '', text: '' };
    sections.push(section);
  }

  return {
    title: /^title: *["']?(.*?)["']?$/m.exec(fields)?.[1] ?? '',
    sections,
    links: Array.from(markdown.matchAll(LINK_TARGET), ([, target = '']) => target),
    directives: [],
  };
}
