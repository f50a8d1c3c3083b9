import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';

const margin = 8;

/** Shows `explanation` on hover and on keyboard focus, which a title attribute would not. */
export function Explained(props: { explanation: string; class?: string; children: ComponentChildren }) {
  const id = useId();
  const [isOpen, setOpen] = useState(false);
  const anchor = useRef<HTMLDivElement>(null);
  const tip = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    if (!isOpen || !anchor.current || !tip.current) return;
    const { left, top, bottom } = anchor.current.getBoundingClientRect();
    const { offsetWidth, offsetHeight, style } = tip.current;
    const { clientWidth, clientHeight } = document.documentElement;
    style.left = `${Math.max(margin, Math.min(left, clientWidth - offsetWidth - margin))}px`;
    style.top = `${bottom + offsetHeight + margin > clientHeight ? top - offsetHeight - 4 : bottom + 4}px`;
  });

  return (
    <div
      ref={anchor}
      class={`explained ${props.class ?? ''}`}
      tabIndex={0}
      aria-describedby={id}
      onMouseEnter={() => setOpen(true)}
      onMouseLeave={() => setOpen(false)}
      onFocus={() => setOpen(true)}
      onBlur={() => setOpen(false)}
      onKeyDown={({ key }) => setOpen(isOpen && key !== 'Escape')}
    >
      {props.children}
      <div ref={tip} id={id} role="tooltip" hidden={!isOpen}>
        {props.explanation}
      </div>
    </div>
  );
}
