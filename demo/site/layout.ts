import { html, raw } from 'hono/html';

export interface PageView {
  title: string;
  content: string;
  workerUrl: string;
  usesStandIn: boolean;
  signedIn: boolean;
  /** The playground's preview must have no options but those of the tag that it writes. */
  hasBareTag: boolean;
}

const MENU = {
  '/shipping': 'Shipping',
  '/returns': 'Returns',
  '/brewing': 'Brewing',
  '/help': 'Help',
  '/playground': 'Playground',
};

const CHAT_OPTIONS = html`
      data-title="Fernhill Coffee"
      data-color="#1f6b4f"
      data-greeting="Hello! Ask me about our coffee, delivery or your order."
      data-suggestions="How long does shipping take?|How do I brew with a French press?|Where is order 1042?"
      data-trigger=".ask"`;

export function layout({ title, content, workerUrl, usesStandIn, signedIn, hasBareTag }: PageView) {
  const model = usesStandIn
    ? 'Answers come from a local stand-in that matches words. Put MOONSHOT_API_KEY in .dev.vars to talk to Kimi.'
    : 'Answers come from Kimi.';
  return html`<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title}</title>
    <link rel="icon" href="data:,">
    <link rel="stylesheet" href="/style.css">
    <script src="/identify.js" data-signed-in="${String(signedIn)}"></script>
    <script src="/basket.js" defer></script>
    <script src="${workerUrl}/widget.js" async${hasBareTag ? '' : CHAT_OPTIONS}></script>
  </head>
  <body>
    <header>
      <p class="banner">A made-up shop, to show kimi-chat. ${model}</p>
      <nav>
        <a class="brand" href="/">Fernhill Coffee</a>
        ${Object.entries(MENU).map(([path, name]) => html`<a href="${path}">${name}</a>`)}
        <form method="post" action="/session"><button>${signedIn ? 'Sign out' : 'Sign in'}</button></form>
        <output class="basket"></output>
      </nav>
    </header>
    <main>${raw(content)}</main>
    <footer>Say "add the decaf to my basket". Or sign in, then ask about order 1042, or ask to cancel order 1057.</footer>
  </body>
</html>`;
}
