import type { Row } from '../data/dataset';
import type { Pool } from '../data/examples';
import { ranked } from '../data/sample';
import { textKeyOf, textOf } from '../data/text';
import { inputError, warning, type Place } from '../diagnostics';
import { count } from '../format';

/** What a baseline learns from: the pool, without any text that is among the `evaluated` rows'. */
export function trainingFor(
  pool: Pool | undefined,
  evaluated: { rows: Row[]; textColumns: number[] },
  place: Place | undefined,
) {
  if (!pool)
    throw inputError(
      place,
      'A baseline needs rows to learn from. Name a file in examples.from, or set aside a training part with data.split.',
    );
  const keys = new Set(evaluated.rows.map((row) => textKeyOf(row, evaluated.textColumns)));
  const rows = pool.rows.filter((row) => !keys.has(textKeyOf(row, pool.textColumns)));
  if (rows.length === 0)
    throw inputError(
      place,
      `A baseline never learns from an evaluated text, and ${pool.name} has no other. Use data.split, or another file.`,
    );
  const copies = pool.rows.length - rows.length;
  return {
    // In an order that does not depend on the file's.
    training: ranked(rows, 'training').map((row) => ({
      text: textOf(row, pool.textColumns, '\n'),
      gold: row.gold,
    })),
    warnings: copies
      ? [
          warning(
            place,
            `The baseline does not learn from ${count(copies, 'row')} of ${pool.name} whose text is also evaluated.`,
          ),
        ]
      : [],
  };
}
