// widget.js: all that a page pays for until a visitor shows interest.
import { elementClassFor } from './element.ts';
import { readOptions } from './options.ts';
import type { KimiChatCall, KimiChatMethods } from './public.ts';
import { createSignIn } from './sign-in.ts';

const TAG = 'kimi-chat';
const METHODS = ['open', 'close', 'toggle', 'send', 'reset', 'identify', 'destroy'] as const;

// A module script has no `currentScript`.
const script = (document.currentScript ??
  document.querySelector('script[src*="/widget.js"]')) as HTMLScriptElement;

const signIn = createSignIn(window);
const queued = window.KimiChatQueue;
const push = (...calls: KimiChatCall[]) => calls.map(run);
const methods = METHODS.map((method) => [
  method,
  (argument: never) => run([method, argument] as KimiChatCall),
]);
window.KimiChat = Object.fromEntries(methods) as KimiChatMethods;
window.KimiChatQueue = { push };

whenParsed(() => {
  if (!customElements.get(TAG)) customElements.define(TAG, elementClassFor(script, signIn));
  if (!document.querySelector(TAG)) addElement();
});
if (Array.isArray(queued)) push(...queued);

/** An element that the owner placed by hand may come later in the page than the script. */
function whenParsed(act: () => void): void {
  if (document.readyState === 'loading') document.addEventListener('DOMContentLoaded', act);
  else act();
}

function run([method, argument]: KimiChatCall): void {
  whenParsed(() => document.querySelector(TAG)?.[method]?.(argument as never));
}

function addElement(): void {
  const element = Object.assign(document.createElement(TAG), { script });
  if (readOptions(script, element).mode === 'inline' && script.closest('body')) script.after(element);
  // Outside <body>, it survives a router that replaces that.
  else document.documentElement.append(element);
}
