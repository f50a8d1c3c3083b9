const focusable =
  'button:not([disabled]), summary, [tabindex="0"], vscode-button:not([disabled]), vscode-dropdown';

/** Runs `update`, which may move or remove the element that has the keyboard's focus, and keeps the focus as near as it can. */
export function keepingFocus(update: () => void): void {
  const focused = document.activeElement;
  const path: { parent: Element; place: number }[] = [];
  for (let one = focused; one?.parentElement && one !== document.body; one = one.parentElement)
    path.push({ parent: one.parentElement, place: [...one.parentElement.children].indexOf(one) });
  update();
  if (!(focused instanceof HTMLElement) || !document.hasFocus() || document.activeElement !== document.body)
    return;
  // What stands in its place, or else the first control in the nearest part that is left.
  const near = path
    .filter(({ parent }) => parent.isConnected)
    .flatMap(({ parent, place }) => [parent.children[place] ?? parent, parent])
    .map((part) => (part.matches(focusable) ? part : part.querySelector(focusable)))
    .find(Boolean);
  ((focused.isConnected ? focused : near) as HTMLElement | null | undefined)?.focus({ preventScroll: true });
}
