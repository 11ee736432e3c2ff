export type Attributes = Record<string, string | undefined>;

const setOf = (words: string) => new Set(words.split(/\s+/));

const NEVER_TEXT = setOf('script style template noscript svg iframe select textarea title nav footer dialog');
const FURNITURE_ROLES = setOf('navigation banner contentinfo search menu menubar dialog alertdialog');
const PERMALINKS = setOf('headerlink header-anchor hash-link');

/** Inside the main text, these are content: an article's own header, or a note beside it. */
const FURNITURE_OUTSIDE = setOf('header aside');
const FURNITURE_NAMES = setOf('nav navbar navigation breadcrumb breadcrumbs sidebar footer site-footer');

export const BLOCKS =
  setOf(`address article aside blockquote br button caption dd details div dl dt figcaption
  figure form h1 h2 h3 h4 h5 h6 header hr li main ol p pre section summary table tr ul`);

export function isMain(tag: string, { role }: Attributes): boolean {
  return tag === 'main' || role === 'main';
}

/** True for an element whose text is no part of what the page says. */
export function isFurniture(tag: string, attributes: Attributes, inContent: boolean): boolean {
  const { role = '', id = '', hidden } = attributes;
  if (NEVER_TEXT.has(tag) || FURNITURE_ROLES.has(role)) return true;
  // A closed tab or accordion is one click from being read.
  const isFolded = hidden === 'until-found' || role === 'tabpanel' || role === 'region';
  if (hidden !== undefined && !isFolded) return true;

  const classes = attributes.class?.split(/\s+/) ?? [];
  if (classes.some((name) => PERMALINKS.has(name))) return true;
  if (inContent || tag === 'html' || tag === 'body') return false;
  return FURNITURE_OUTSIDE.has(tag) || [id, ...classes].some((name) => FURNITURE_NAMES.has(name));
}
