// corner.js: the launcher loads it once something may be in its way. An old launcher meets a new one of these.
import { elementsAt, isPinned, STEP } from '../../corner.ts';
import type { LauncherHost } from '../../host.ts';

/** The top of the launcher in its default place, in pixels above the corner. launcher.css has the same. */
const TOP = 76;

/** Keeps the launcher in the window's corner, above any bar that the page has fixed there. */
export function keepClear({ element, root, launcher }: LauncherHost, position?: string): void {
  const style = getComputedStyle(element);
  const hasOffset =
    style.getPropertyValue('--kimi-chat-offset-x') || style.getPropertyValue('--kimi-chat-offset-y');
  root.style.setProperty('--shift', `${hasOffset ? 0 : -heightOfBars(position)}px`);

  // The top layer sets it free of an ancestor's transform.
  if (launcher.offsetParent) {
    root.popover = 'manual';
    root.showPopover?.();
  }
}

function heightOfBars(position?: string): number {
  let height = 0;
  for (let above = STEP; above < height + TOP; above += STEP) {
    for (const element of elementsAt(above, position).filter(isPinned)) {
      const { top } = element.getBoundingClientRect();
      // What reaches higher is a backdrop, a drawer or the application's frame.
      if (top > innerHeight / 3) height = Math.max(height, innerHeight - top);
    }
  }
  return height;
}
