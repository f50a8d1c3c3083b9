import { useLayoutEffect } from 'preact/hooks';

/** What is typed in, also inside one of the toolkit's elements. */
export function fieldOf(event: Event): HTMLInputElement | undefined {
  const [target] = event.composedPath();
  return target instanceof HTMLInputElement ? target : undefined;
}

/** The key as an English keyboard has it, where the layout has other letters, or needs Shift for a digit. */
export function plainKeyOf({ key, code }: KeyboardEvent): string {
  if (/^[a-z\d]$/i.test(key) || key.length > 1) return key.length > 1 ? key : key.toLowerCase();
  return /^(?:Digit|Key)(.)$/.exec(code)?.[1]!.toLowerCase() ?? key;
}

/** `actionFor` gives what a key does, if anything. A key that is held down does it once. */
export function useKeys(actionFor: (event: KeyboardEvent) => (() => void) | undefined): void {
  // At once, since the next press can come before the next paint.
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => {
      if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
      const action = actionFor(event);
      if (!action) return;
      event.preventDefault();
      if (!event.repeat) action();
    };
    document.addEventListener('keydown', listener);
    return () => document.removeEventListener('keydown', listener);
  });
}
