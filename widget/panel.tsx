// The entry of the panel's chunk.
import { render } from 'preact';
import type { Host, Panel } from './host.ts';
import { createChat } from './state/chat.ts';
import { App } from './ui/app.tsx';
import css from './ui/styles/index.css?inline';

const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

export function mount(host: Host): Panel {
  const container = host.root.appendChild(document.createElement('div'));
  container.className = 'app';
  host.element.shadowRoot?.adoptedStyleSheets.push(sheet);

  // These options say which conversation is on show, so a change of one starts over.
  const address = () => [host.options.endpoint, host.options.storage].join();
  let shown = address();
  let chat = start();

  function start() {
    const created = createChat(host);
    render(<App key={shown} chat={created} launcher={host.launcher} />, container);
    return created;
  }

  return {
    open: () => chat.frame.open(),
    close: () => chat.frame.close(),
    toggle: () => chat.frame.toggle(),
    send: (text) => chat.send(text),
    reset: () => chat.conversation.reset(),
    update() {
      if (shown === address()) return chat.update();
      chat.dispose();
      shown = address();
      chat = start();
    },
    destroy() {
      chat.frame.close();
      chat.dispose();
      render(null, container);
      container.remove();
    },
  };
}
