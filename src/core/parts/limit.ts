import { groupBy } from '../counting';
import type { LabelledRow } from '../data/dataset';
import { lotOf } from '../data/hash';
import { ranked } from '../data/order';
import { memory } from '../data/remembered';

const fewRows = 5;
const fewLabels = 10;
const limited = memory();

/**
 * `size` rows in the given order, with each label's share kept. Rows are dealt out as seats are by a divisor method, under
 * which a new row, or a corrected label among the chosen, displaces at most one other.
 */
export function limitRows(rows: LabelledRow[], size = Infinity): LabelledRow[] {
  if (size >= rows.length) return rows;
  return limited(rows, size, () => {
    const byLabel = groupBy(ranked(rows, 0), ({ gold }) => gold);
    const seats = [...byLabel]
      .flatMap(([label, own]) => {
        // Rounding many labels at the half could round a whole tail of rare ones away, so each then draws its own point.
        const rounding = byLabel.size > fewLabels ? lotOf('limit', label) : 0.5;
        return own
          .slice(0, size)
          .map((row, place) => ({ row, place, claim: own.length / (place + rounding) }));
      })
      .sort((a, b) => b.claim - a.claim || (a.row.gold < b.row.gold ? -1 : 1));
    const firsts = seats.filter(({ place }) => place === 0);
    const without = seats.slice(size).filter(({ place }) => place === 0).length;
    // Many rows for rare labels would give the accuracy of another mix than the file's, so past a standard error none is given.
    const order =
      without > Math.max(fewRows, Math.sqrt(size) / 2)
        ? seats
        : [...firsts, ...seats.filter(({ place }) => place > 0)];
    const chosen = new Set(order.slice(0, size).map(({ row }) => row));
    return rows.filter((row) => chosen.has(row));
  });
}
