/** Rows as `[gold, guess, how many]`, each with a text of its own. */
export function guessesOf(...kinds: [gold: string, guess: string, amount: number][]): string {
  const lines = kinds.flatMap(([gold, guess, amount]) => Array<string>(amount).fill(`${gold},${guess}`));
  return ['text,label,guess', ...lines.map((line, i) => `This is post ${i},${line}`)].join('\n');
}

// The second run never finds the rare label, and is as accurate as the first.
export const withRareFound = guessesOf(
  ['rare', 'rare', 17],
  ['rare', 'common', 8],
  ['common', 'rare', 15],
  ['common', 'common', 260],
);
export const withRareLost = guessesOf(['rare', 'common', 25], ['common', 'common', 275]);
