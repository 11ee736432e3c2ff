type Theme = 'light' | 'dark';

/** Calls back with the page's theme, now and whenever it may have changed. */
export function watchPageTheme(element: Element, onTheme: (theme: Theme) => void): () => void {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const check = () =>
    onTheme(themeOfBackground(element) ?? declaredTheme() ?? (system.matches ? 'dark' : 'light'));
  // Sites switch themes by an attribute up here, and some fade between them.
  const observer = new MutationObserver(check);
  const listening = new AbortController();
  observer.observe(document.documentElement, { attributes: true, childList: true });
  observer.observe(document.body, { attributes: true });
  system.addEventListener('change', check, listening);
  addEventListener(
    'transitionend',
    (event) => event.propertyName === 'background-color' && check(),
    listening,
  );
  check();
  return () => {
    observer.disconnect();
    listening.abort();
  };
}

function themeOfBackground(element: Element): Theme | undefined {
  // A canvas reads every colour syntax.
  const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  let behind = element.closest('body') ? element.parentElement : document.body;
  for (; canvas && behind; behind = behind.parentElement) {
    canvas.fillStyle = getComputedStyle(behind).backgroundColor;
    canvas.fillRect(0, 0, 1, 1);
    const [red = 0, green = 0, blue = 0, alpha = 0] = canvas.getImageData(0, 0, 1, 1).data;
    if (alpha > 127) return red * 0.3 + green * 0.6 + blue * 0.1 < 110 ? 'dark' : 'light';
  }
}

function declaredTheme(): Theme | undefined {
  const scheme = getComputedStyle(document.documentElement).colorScheme.replace(/\s*only\s*/, '');
  return scheme === 'dark' || scheme === 'light' ? scheme : undefined;
}
