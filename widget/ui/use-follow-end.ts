import { useSignal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';

const NEAR_END_PX = 24;

/**
 * Keeps the log at its end as its content grows, unless the visitor has scrolled up or is selecting.
 * A welcome with nothing after it is read from its start.
 */
export function useFollowEnd() {
  const scroller = useRef<HTMLDivElement>(null);
  const isAway = useSignal(false);

  function toEnd(): void {
    isAway.value = false;
    scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  }

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    const atEnd = () => element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_END_PX;
    let lastTop = 0;
    let wasWelcome = false;
    const noteScroll = () => {
      if (atEnd() || wasWelcome) isAway.value = false;
      else if (element.scrollTop < lastTop) isAway.value = true;
      lastTop = element.scrollTop;
    };
    element.onscroll = noteScroll;

    const follow = () => {
      const isWelcome = !element.querySelector('.question, .answer, .notice');
      if (isWelcome && !wasWelcome) element.scrollTop = 0;
      noteScroll();
      wasWelcome = isWelcome;
      if (isWelcome) isAway.value = false;
      else if (isSelecting(element)) isAway.value = !atEnd();
      else if (!isAway.value) element.scrollTop = element.scrollHeight;
      lastTop = element.scrollTop;
    };
    const sizes = new ResizeObserver(follow);
    sizes.observe(element);
    sizes.observe(element.firstElementChild);
    // Sizes are reported inside a frame, and a scroll made there costs another. New text is followed before its own.
    // This observer goes with its element.
    new MutationObserver(follow).observe(element, { subtree: true, childList: true, characterData: true });
    return () => sizes.disconnect();
  }, [isAway]);

  return { scroller, isAway, toEnd };
}

function isSelecting(element: Element): boolean {
  const shadow = element.getRootNode() as ShadowRoot & { getSelection?(): Selection | null };
  // Chromium keeps a shadow root's selection apart from the document's.
  const selection = shadow.getSelection?.() ?? getSelection();
  return selection?.type === 'Range' && element.contains(selection.anchorNode);
}
