// The entry of the panel's chunk.
import { render } from 'preact';
import type { Host, LauncherHost, Panel } from './host.ts';
import { takeovers } from './load-feature.ts';
import { type DisposablePanel, whileOnPage } from './on-page.ts';
import { createChatModel } from './state/chat.ts';
import { App } from './ui/app.tsx';
import css from './ui/styles/index.css?inline';

export { build } from './load-feature.ts';

const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

export function mount(given: LauncherHost): Panel {
  const own = whileOnPage(given, createPanel);
  let inCharge: Panel = own;
  // The newer panel finds the conversation and the draft as it would on the next page.
  takeovers.add((newer) => {
    own.dispose();
    inCharge = newer.mount(given);
  });

  const methods = Object.keys(own) as (keyof Panel)[];
  const forwarded = methods.map((name) => [name, (text: string) => inCharge[name](text)]);
  return Object.fromEntries(forwarded);
}

function createPanel(host: Host): DisposablePanel {
  const container = host.root.appendChild(document.createElement('div'));
  container.className = 'app';
  const unreadDot = host.launcher.appendChild(document.createElement('span'));
  unreadDot.className = 'dot';
  const sheets = host.element.shadowRoot?.adoptedStyleSheets ?? [];
  const launchersSheets = sheets.length;
  sheets.push(sheet);

  const chat = createChatModel(host);
  render(<App chat={chat} launcher={host.launcher} />, container);

  function dispose(): void {
    chat.dispose();
    render(null, container);
    container.remove();
    unreadDot.remove();
    sheets.splice(launchersSheets);
  }

  const { open, close, toggle } = chat.frame;
  const { send, reset, update } = chat;
  return { open, close, toggle, send, reset, update, dispose };
}
