import type { Host } from './host.ts';
import css from './launcher.css?inline';

const SVG = 'http://www.w3.org/2000/svg';
const BUBBLE =
  'M6 2h12a5 5 0 0 1 5 5v7a5 5 0 0 1-5 5h-6l-6 4v-4a5 5 0 0 1-5-5V7a5 5 0 0 1 5-5m1 9q5 7 10 0q-5 3-10 0';

/** The launcher is named before any locale loads. The other languages that we have say "Chat" too. */
const NAMES: Record<string, string> = { zh: '聊天', ja: 'チャット', ar: 'دردشة' };

/** Plain DOM, and no HTML from strings, which Trusted Types would refuse. */
export function createLauncher(element: HTMLElement) {
  const shadow = element.attachShadow({ mode: 'open' });
  const sheet = new CSSStyleSheet();
  const root = shadow.appendChild(document.createElement('div'));
  const launcher = root.appendChild(document.createElement('button'));
  const icon = launcher.appendChild(document.createElementNS(SVG, 'svg'));
  icon.setAttribute('viewBox', '0 0 24 24');
  icon.setAttribute('fill', 'currentColor');
  icon.appendChild(document.createElementNS(SVG, 'path')).setAttribute('d', BUBBLE);
  launcher.part = launcher.className = 'launcher';
  launcher.ariaExpanded = 'false';
  // Or a `title` option on the element would show as a tooltip everywhere.
  root.title = '';
  shadow.adoptedStyleSheets = [sheet];

  function draw({ options }: Host): void {
    const inline = options.mode === 'inline';
    const language = (options.language || document.documentElement.lang).slice(0, 2).toLowerCase();
    sheet.replaceSync(`:host{display:${inline ? 'block;height:560px' : 'contents'}}${css}`);
    root.className = `root ${options.position ?? ''}`;
    // Set on the host, a value can name the page's own variables, and the page's own rules still win.
    const { style } = sheet.cssRules[0] as CSSStyleRule;
    style.setProperty('--kimi-chat-color', options.color ?? '');
    style.setProperty('--kimi-chat-offset-x', options.offsetX ?? '');
    style.setProperty('--kimi-chat-offset-y', options.offsetY ?? '');
    style.setProperty('--kimi-chat-z-index', options.zIndex ?? '');
    launcher.hidden = inline || !!options.hideLauncher;
    launcher.ariaLabel = `${options.strings?.launcher ?? NAMES[language] ?? 'Chat'}`;
  }

  return { root, launcher, draw };
}
