import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

// Lists change under the pointer. A click that edits a file counts only if the user can have seen what it lands on.

const timeToSee = 400;
const leastTravel = 6;

/** Where the last click was, until the pointer leaves that place or the user scrolls. */
let resting: { x: number; y: number } | undefined;
const isResting = ({ clientX, clientY }: MouseEvent) =>
  resting !== undefined && Math.hypot(clientX - resting.x, clientY - resting.y) < leastTravel;

window.addEventListener('click', ({ clientX, clientY, detail, target }) => {
  // A click that came too early may be repeated.
  if (detail > 0 && (target as Element).getAttribute('aria-disabled') !== 'true')
    resting = { x: clientX, y: clientY };
});
window.addEventListener('pointermove', (event) => {
  if (!isResting(event)) resting = undefined;
});
for (const type of ['wheel', 'touchmove']) window.addEventListener(type, () => (resting = undefined));

interface Props {
  /** What it would write, in words. */
  label: string;
  title: string;
  class?: string;
  onClick: () => void;
  children: ComponentChildren;
}

/** A link that edits one of the user's files. It ignores a second click in one place, and a click just after it has moved. */
export function WriteButton({ label, title, class: more = '', onClick, children }: Props) {
  const button = useRef<HTMLButtonElement>(null);
  const shown = useRef<{ state?: string; timer?: number }>({});
  useLayoutEffect(() => {
    const element = button.current!;
    const state = [label, Math.round(element.getBoundingClientRect().top + window.scrollY)].join();
    if (state === shown.current.state) return;
    window.clearTimeout(shown.current.timer);
    element.setAttribute('aria-disabled', 'true');
    shown.current = {
      state,
      timer: window.setTimeout(() => element.removeAttribute('aria-disabled'), timeToSee),
    };
  });
  const click = (event: MouseEvent) => {
    // A key goes to the focused button wherever that is.
    const isByKey = event.detail === 0;
    if (isByKey || !(button.current!.hasAttribute('aria-disabled') || isResting(event))) onClick();
  };
  return (
    <button ref={button} class={`link ${more}`} title={title} aria-label={label} onClick={click}>
      {children}
    </button>
  );
}
