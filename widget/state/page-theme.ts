import { type Theme, themeOfBackground } from './paint.ts';

const RECHECK_MS = 1000;

/** Calls back with the page's theme, now and whenever it may have changed. */
export function watchPageTheme(element: Element, onTheme: (theme: Theme) => void): () => void {
  const check = () => onTheme(paintedTheme(element) ?? declaredTheme());
  // Most sites switch themes by an attribute up here, and those are followed at once.
  const observer = new MutationObserver(check);
  observer.observe(document.documentElement, { attributes: true });
  observer.observe(document.body, { attributes: true });
  // No event tells of the other ways, such as a stylesheet that a script disables.
  const timer = setInterval(check, RECHECK_MS);
  check();
  return () => {
    observer.disconnect();
    clearInterval(timer);
  };
}

function paintedTheme(element: Element): Theme | undefined {
  const parent = element.parentElement?.closest('body *') ?? document.body;
  for (let behind: Element | null = wrapperIn(parent) ?? parent; behind; behind = behind.parentElement) {
    const theme = themeOfBackground(getComputedStyle(behind));
    if (theme) return theme;
  }
}

/** The innermost element that covers most of the page. Applications often paint that, and not the body. */
function wrapperIn(parent: Element): Element | undefined {
  for (const child of parent.children) {
    const { display, position } = getComputedStyle(child);
    // What is fixed over other content is a modal's backdrop or the like.
    if (display === 'none' || (position === 'fixed' && document.body.clientHeight > 0)) continue;
    if (
      child.clientWidth > 0.9 * innerWidth &&
      child.clientHeight > 0.75 * document.documentElement.scrollHeight
    )
      return wrapperIn(child) ?? child;
    // A framework's root may have no box of its own.
    const inner = child.clientHeight === 0 && wrapperIn(child);
    if (inner) return inner;
  }
}

/** What the page says of itself, or else what the system prefers. */
function declaredTheme(): Theme {
  const styled = getComputedStyle(document.documentElement).colorScheme;
  const meta = document.querySelector<HTMLMetaElement>('meta[name=color-scheme]');
  const scheme = (styled === 'normal' ? meta?.content : styled)?.replace('only', '').trim();
  if (scheme === 'dark' || scheme === 'light') return scheme;
  return matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
}
