// A page's modal takes whatever happens outside it as a reason to close, or to pull the focus back.

import type { Host } from '../../host.ts';
import { pageHasModal } from '../../state/page-modal.ts';
import css from './modals.css?inline';

const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

const OWN_EVENTS = ['focusin', 'focusout', 'wheel', 'touchmove'];
const CLICK_EVENTS = ['pointerdown', 'mousedown', 'mouseup', 'pointerup', 'touchstart', 'touchend', 'click'];

/** Keeps what the visitor does in a floating chat from the page's modals. Returns a function that stops it. */
export function hideFromModals(host: Host, onEscape: () => void): () => void {
  const { element, root } = host;
  const floats = () => host.options.mode !== 'inline';
  const stop = (event: Event) => floats() && event.stopPropagation();
  const listening = new AbortController();
  const { signal } = listening;
  const stopForModal = (event: Event) => pageHasModal() && stop(event);

  for (const type of OWN_EVENTS) root.addEventListener(type, stop, { signal, passive: true });
  // Without a modal the page should hear clicks: its router may want those on links.
  for (const type of CLICK_EVENTS) root.addEventListener(type, stopForModal, { signal, passive: true });
  // Focus traps listen on the document. Stopped just below it, the event still reaches the page's fields.
  document.documentElement.addEventListener(
    'focusout',
    (event) => event.relatedTarget === element && stop(event),
    { signal },
  );
  // Radix captures Escape on the document, and a native dialog closes unless the key is cancelled.
  addEventListener(
    'keydown',
    (event) => {
      if (event.key !== 'Escape' || !floats() || !event.composedPath().includes(root)) return;
      stop(event);
      if (event.isComposing) return;
      event.preventDefault();
      onEscape();
    },
    { signal, capture: true },
  );
  return () => listening.abort();
}

/**
 * A native modal makes all else inert. The tag's own bubble moves into it, but an element that the owner placed
 * belongs to the page, so its panel becomes a modal on top. Returns a function that undoes it.
 */
export function riseAboveNativeModal({ element, root }: Host): (() => void) | undefined {
  const app = root.querySelector('.app');
  if (!app || !document.querySelector('dialog:modal') || element.closest('dialog:modal')) return;
  const layer = root.appendChild(document.createElement('dialog'));
  layer.className = 'layer';
  const sheets = element.shadowRoot?.adoptedStyleSheets ?? [];
  if (!sheets.includes(sheet)) sheets.push(sheet);
  layer.append(app);
  layer.showModal();
  return () => {
    layer.close();
    layer.replaceWith(...layer.children);
  };
}
