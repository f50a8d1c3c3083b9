import type { ComponentChildren } from 'preact';

/** The second click of a double click would land on a row that nobody has read. */
const doubleClickTime = 350;
let lastClick = { time: -Infinity, target: null as EventTarget | null };

const arrows: Partial<Record<string, string>> = { ArrowLeft: '←', ArrowRight: '→' };

interface Props {
  /** As `KeyboardEvent.key` names it. */
  shortcut?: string;
  isPressed?: boolean;
  disabled?: boolean;
  onClick: () => void;
  children: ComponentChildren;
}

/** A button that shows its key. */
export function KeyButton({ shortcut, isPressed, disabled, onClick, children }: Props) {
  const click = ({ detail, timeStamp, currentTarget }: MouseEvent) => {
    const isDouble =
      detail > 1 && currentTarget === lastClick.target && timeStamp - lastClick.time < doubleClickTime;
    lastClick = { time: timeStamp, target: currentTarget };
    if (!isDouble && !disabled) onClick();
  };
  return (
    <button
      class="keyed"
      aria-keyshortcuts={shortcut}
      aria-pressed={isPressed}
      aria-disabled={disabled}
      onClick={click}
      // Enter that is held down would click again and again.
      onKeyDown={(event) => event.repeat && event.key === 'Enter' && event.preventDefault()}
    >
      {shortcut && <kbd aria-hidden>{arrows[shortcut] ?? shortcut}</kbd>}
      <bdi>{children}</bdi>
      {isPressed !== undefined && (
        <span class="tick" aria-hidden>
          ✓
        </span>
      )}
    </button>
  );
}
