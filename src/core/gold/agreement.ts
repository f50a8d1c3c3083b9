import { sum } from 'd3-array';
import { tally } from '../counting';

/** Over the rows that two or more raters labelled. */
export interface Agreement {
  rows: number;
  /** The most that any row has. */
  raters: number;
  unanimous: number;
  /** How often two raters of a row give the same label. */
  pairwise: number;
  /** Krippendorff's alpha for nominal labels: 1 is full agreement, and 0 is chance. Null if all votes are alike. */
  alpha: number | null;
}

export function agreementOf(votesByRow: readonly string[][]): Agreement | null {
  const rows = votesByRow.filter(({ length }) => length > 1);
  if (rows.length === 0) return null;
  const pairsAlike = (votes: string[]) => sum(tally(votes).values(), (n) => n * (n - 1));
  const all = rows.flat();
  const observed = sum(rows, (votes) => pairsAlike(votes) / (votes.length - 1)) / all.length;
  const expected = pairsAlike(all) / (all.length * (all.length - 1));
  return {
    rows: rows.length,
    raters: rows.reduce((most, { length }) => Math.max(most, length), 0),
    unanimous: rows.filter((votes) => votes.every((vote) => vote === votes[0])).length,
    pairwise: observed,
    alpha: expected === 1 ? null : (observed - expected) / (1 - expected),
  };
}
