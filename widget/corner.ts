import type { LauncherHost } from './host.ts';
import type { LauncherOptions } from './launcher-options.ts';

// The launcher's default place, in pixels from the corner. launcher.css has the same.
const CENTRE = 48;
const TOP = 76;
/** Less than the height of any bar. */
const STEP = 24;

/** Keeps the launcher in the window's corner, above any bar that the page has fixed there. */
export function keepClear({ element, root, launcher }: LauncherHost, { position }: LauncherOptions): void {
  const style = getComputedStyle(element);
  const hasOffset =
    style.getPropertyValue('--kimi-chat-offset-x') || style.getPropertyValue('--kimi-chat-offset-y');
  const x = position === 'bottom-left' ? CENTRE : innerWidth - CENTRE;
  root.style.setProperty('--shift', `${hasOffset ? 0 : -heightOfBars(x)}px`);

  // A fixed box has an offset parent only if an ancestor's transform has caught it. The top layer sets it free.
  if (launcher.offsetParent) {
    root.popover = 'manual';
    root.showPopover?.();
  }
}

function heightOfBars(x: number): number {
  let height = 0;
  for (let above = STEP; above < height + TOP; above += STEP) {
    for (const element of document.elementsFromPoint(x, innerHeight - above)) {
      const { top } = element.getBoundingClientRect();
      // What reaches higher is a backdrop, a drawer or the application's frame.
      if (top > innerHeight / 3 && /fixed|sticky/.test(getComputedStyle(element).position)) {
        height = Math.max(height, innerHeight - top);
      }
    }
  }
  return height;
}
