import { signal } from '@preact/signals';
import type { Host } from '../host.ts';

/** Where the panel fills the screen. panel.css goes by the class that follows from it. */
const SMALL_SCREEN = '(max-width: 480px), (max-height: 480px)';

/** The panel as a window: open or closed, large or small, and where the focus goes. */
export function createFrame(host: Host) {
  const smallScreen = matchMedia(SMALL_SCREEN);
  const isSmall = signal(smallScreen.matches);
  const isOpen = signal(false);
  const isEnlarged = signal(false);
  const isUnread = signal(false);
  /** Counts requests for the focus. The composer answers each. */
  const focusRequests = signal(0);
  let opener: Element | null = null;
  smallScreen.onchange = () => (isSmall.value = smallScreen.matches);

  const focus = () => void focusRequests.value++;

  /** Opens the panel without taking the focus, as befits a page that has just loaded. */
  function show(): void {
    if (isOpen.value) return;
    isOpen.value = true;
    isUnread.value = false;
    // It covers the page, so the focus cannot stay there.
    if (isSmall.value && host.options.mode !== 'inline') focus();
    host.emit('open');
  }

  function open(): void {
    if (!isOpen.value) opener = document.activeElement;
    show();
    focus();
  }

  function close(): void {
    if (!isOpen.value || host.options.mode === 'inline') return;
    const hadFocus = host.root.matches(':focus-within');
    const returnsToPage =
      opener instanceof HTMLElement && opener !== host.element && opener !== document.body;
    isOpen.value = false;
    if (hadFocus) (returnsToPage ? (opener as HTMLElement) : host.launcher).focus({ preventScroll: true });
    host.emit('close');
  }

  return {
    isSmall,
    isOpen,
    isEnlarged,
    isUnread,
    focusRequests,
    focus,
    show,
    open,
    close,
    toggle: () => (isOpen.value ? close() : open()),
    dispose: () => (smallScreen.onchange = null),
  };
}
