import { Parser } from 'htmlparser2';

/** The addresses in a sitemap or a sitemap index. Any other document has none. */
export function readSitemap(xml: string): { pages: string[]; sitemaps: string[] } {
  const pages: string[] = [];
  const sitemaps: string[] = [];
  const path: string[] = [];
  let text = '';
  const parser = new Parser(
    {
      onopentagname(name) {
        path.push(name.replace(/^.*:/, ''));
        text = '';
      },
      ontext(piece) {
        text += piece;
      },
      onclosetag(_, isImplied) {
        // A file that was cut at the byte cap ends in half an address.
        if (path.pop() !== 'loc' || isImplied) return;
        if (path.at(-1) === 'url') pages.push(text.trim());
        if (path.at(-1) === 'sitemap') sitemaps.push(text.trim());
      },
    },
    { xmlMode: true },
  );
  parser.end(xml);
  return { pages, sitemaps };
}
