// Finds out whether the launcher's corner needs care. features/corner takes that care.

/** The middle of the launcher in its default place, in pixels from the side. launcher.css has the same. */
const CENTRE = 48;
/** Less than the height of any bar. */
export const STEP = 24;

export function elementsAt(above: number, position?: string): Element[] {
  return document.elementsFromPoint(
    position === 'bottom-left' ? CENTRE : innerWidth - CENTRE,
    innerHeight - above,
  );
}

/** WebKit also finds what is inside a shadow root at a point, and so the launcher itself. */
export const isPinned = (element: Element) =>
  document.contains(element) && /fixed|sticky/.test(getComputedStyle(element).position);

export function needsCare(launcher: HTMLElement, position?: string): boolean {
  // A fixed box has an offset parent only if an ancestor's transform has caught it.
  if (launcher.offsetParent) return true;
  return [STEP, 2 * STEP, 3 * STEP].some((above) => elementsAt(above, position).some(isPinned));
}
