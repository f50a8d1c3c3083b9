import { isDisagreement, type Pair } from '../comparison/compare';
import type { JudgedRow, Outcome } from './outcome';

/** All rows, those with some outcomes, or one cell of the matrix. A null `predicted` is the unparsed column. */
export type RowFilter =
  | { kind: 'all' | 'mistakes' | 'right' | 'unparsed' | 'failed' | 'fixed' | 'broke' | 'disagreed' }
  | { kind: 'cell'; gold: string; predicted: string | null };

const outcomeOrder: Outcome[] = ['wrong', 'unparsed', 'failed', 'right'];

export function isMistake({ outcome }: JudgedRow): boolean {
  return outcome === 'wrong' || outcome === 'unparsed';
}

export function saidMore({ replies }: JudgedRow): boolean {
  return replies?.some((reply) => reply.saidMore) ?? false;
}

export function filterRows(
  judged: readonly JudgedRow[],
  filter: RowFilter,
  pairs?: Map<string, Pair>,
): JudgedRow[] {
  return judged.filter((row) => {
    if (filter.kind === 'fixed' || filter.kind === 'broke' || filter.kind === 'disagreed') {
      const pair = pairs?.get(row.row.id);
      return (
        pair !== undefined &&
        (filter.kind === 'disagreed' ? isDisagreement(pair) : pair.change === filter.kind)
      );
    }
    if (filter.kind === 'unparsed') return row.isUnread;
    if (filter.kind === 'cell') {
      return row.outcome !== 'failed' && row.gold === filter.gold && row.predicted === filter.predicted;
    }
    return (
      filter.kind === 'all' || (filter.kind === 'mistakes' ? isMistake(row) : row.outcome === filter.kind)
    );
  });
}

/**
 * The first `amount`: mistakes first, the most confident at the top, since they say most about the prompt or the gold
 * label. Outcomes further down are not sorted at all.
 */
export function firstRows(judged: readonly JudgedRow[], amount: number): JudgedRow[] {
  let rows: JudgedRow[] = [];
  for (const outcome of outcomeOrder) {
    if (rows.length >= amount) break;
    const alike = judged.filter((row) => row.outcome === outcome);
    rows = rows.concat(
      alike.sort((a, b) => (b.confidence ?? 0) - (a.confidence ?? 0) || a.row.index - b.row.index),
    );
  }
  return rows.slice(0, amount);
}
