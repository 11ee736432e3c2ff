import type { Notice } from './notice.ts';

interface ChatService {
  address: RegExp;
  maxCharacters: number;
  /** Makes text inert. It comes before shortening, because it can make the text longer. */
  escape(text: string): string;
  wrap(text: string): object;
}

const SERVICES: ChatService[] = [
  {
    address: /^https:\/\/hooks\.slack(-gov)?\.com\/|\/services\/T\w+\/B\w+\//,
    maxCharacters: 4000,
    // Every mention and link in Slack is written between angle brackets.
    escape: (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
    wrap: (text) => ({ text, mrkdwn: false, parse: 'none', unfurl_links: false, unfurl_media: false }),
  },
  {
    address: /^https:\/\/(\w+\.)?discord(app)?\.com\/|\/api\/(v\d+\/)?webhooks\/\d+\//,
    maxCharacters: 2000 - fence('').length,
    // Nothing is formatted in a code block, and without backticks nothing can close it.
    escape: (text) => text.replaceAll('`', "'"),
    wrap: (text) => ({ content: fence(text), allowed_mentions: { parse: [] } }),
  },
];

function fence(text: string): string {
  return `\`\`\`\n${text}\n\`\`\``;
}

/** Slack and Discord get a message in their own form. Any other address gets the notice as it is. */
export function payloadFor(url: string, notice: Notice): object {
  const service = SERVICES.find(({ address }) => address.test(url));
  if (!service) return notice;
  if (notice.type === 'alert') return service.wrap(service.escape(`kimi-chat: ${notice.text}`));

  const { id, email, question, transcript } = notice;
  const lines = transcript.map(
    ({ role, text }) => `${role === 'user' ? 'Visitor' : 'Assistant'}: ${indent(text)}`,
  );
  const opening = `A visitor asks for a reply.\nReference: ${id}\nE-mail: ${email}\nQuestion: ${indent(question)}`;
  const head = keepStart(service.escape(opening), Math.floor(service.maxCharacters * 0.75));
  const tail = keepEnd(service.escape(lines.join('\n')), service.maxCharacters - head.length - '\n\n'.length);
  return service.wrap(`${head}\n\n${tail}`.trim().toWellFormed());
}

/** So that a visitor's own lines cannot pose as ours. */
function indent(text: string): string {
  return text.replace(/\r\n?|\n/g, '\n  ');
}

function keepStart(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

function keepEnd(text: string, length: number): string {
  return text.length > length ? `…${text.slice(1 - length)}` : text;
}
