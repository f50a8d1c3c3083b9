import type { JudgedRow, Outcome } from './outcome';

/** All rows, those with some outcomes, or one cell of the matrix. A null `predicted` is the unparsed column. */
export type RowFilter =
  | { kind: 'all' | 'mistakes' | 'right' | 'failed' }
  | { kind: 'cell'; gold: string; predicted: string | null };

const outcomeOrder: Record<Outcome, number> = { wrong: 0, unparsed: 1, failed: 2, right: 3 };

export function isMistake({ outcome }: JudgedRow): boolean {
  return outcome === 'wrong' || outcome === 'unparsed';
}

/** Mistakes first, the most confident at the top, since they say most about the prompt or the gold label. */
export function listRows(judged: readonly JudgedRow[], filter: RowFilter): JudgedRow[] {
  const passes = (row: JudgedRow) => {
    if (filter.kind === 'cell') {
      return row.outcome !== 'failed' && row.gold === filter.gold && row.predicted === filter.predicted;
    }
    return (
      filter.kind === 'all' || (filter.kind === 'mistakes' ? isMistake(row) : row.outcome === filter.kind)
    );
  };
  return judged
    .filter(passes)
    .sort(
      (a, b) =>
        outcomeOrder[a.outcome] - outcomeOrder[b.outcome] ||
        (b.confidence ?? 0) - (a.confidence ?? 0) ||
        a.row.line - b.row.line,
    );
}
