// A page sets --right and --wrong, and a theme the others. Lines also differ in their marks, so colour is never needed.

export const colours = {
  right: 'var(--right)',
  wrong: 'var(--wrong)',
  faint: 'color-mix(in srgb, currentColor 16%, transparent)',
  series: [
    'var(--right)',
    'var(--vscode-charts-yellow, #b07800)',
    'var(--vscode-charts-green, #388a34)',
    'var(--vscode-charts-purple, #8250df)',
    'var(--wrong)',
    'currentColor',
  ],
};

export const marks = ['●', '■', '▲', '◆', '▼', '✚', '○'];

/** Never so strong that text stops being readable on it. */
export function heat(isRight: boolean, share: number): string {
  return `color-mix(in srgb, ${isRight ? colours.right : colours.wrong} ${(10 + 48 * share).toFixed(1)}%, transparent)`;
}
