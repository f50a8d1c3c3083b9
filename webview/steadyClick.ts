import { useLayoutEffect, useRef } from 'preact/hooks';

/** In milliseconds. A click that comes sooner after a move was aimed at what stood there before. */
const timeToSee = 700;

/**
 * Props for a button that writes to a file, in a list that can shift. It ignores the second half of a double click, and
 * the pointer just after it has moved. A key goes to the focused button wherever that is, so it always counts.
 */
export function useSteadyClick(act: () => void) {
  const ref = useRef<HTMLButtonElement>(null);
  const seen = useRef<{ top?: number; movedAt: number }>({ movedAt: -Infinity });
  useLayoutEffect(() => {
    const top = Math.round(ref.current!.getBoundingClientRect().top + scrolledAbove(ref.current!));
    const hasMoved = top !== (seen.current.top ?? top);
    seen.current = { top, movedAt: hasMoved ? performance.now() : seen.current.movedAt };
  });
  const onClick = ({ detail: clicks }: MouseEvent) => {
    if (clicks === 0 || (clicks === 1 && performance.now() - seen.current.movedAt > timeToSee)) act();
  };
  return { ref, onClick };
}

/** Scrolling is the user's own doing, and no move. */
function scrolledAbove({ parentElement: parent }: Element): number {
  return parent ? parent.scrollTop + scrolledAbove(parent) : 0;
}
