import type { Row } from '../../data/dataset';
import { ranked } from '../../data/order';
import { memory } from '../../data/remembered';
import { copiesAmong, textOf } from '../../data/text';
import { inputError, warning, type Place } from '../../diagnostics';
import type { Pool } from '../../examples/examples';
import { count } from '../../format';

const lessons = memory();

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
  const copies = copiesAmong(pool, evaluated);
  // In an order that does not depend on the file's.
  const training = lessons(copies, pool.textColumns, () => {
    const left = new Set(copies);
    return ranked(pool.rows, 'training')
      .filter((row) => !left.has(row))
      .map((row) => ({ text: textOf(row, pool.textColumns, '\n'), gold: row.gold }));
  });
  if (training.length === 0)
    throw inputError(
      place,
      `A baseline never learns from an evaluated text, and ${pool.name} has no other text. Use data.split, or another file.`,
    );
  return {
    training,
    warnings: copies.length
      ? [
          warning(
            place,
            `The baseline does not learn from ${count(copies.length, 'row')} of ${pool.name} whose text is also evaluated.`,
          ),
        ]
      : [],
  };
}
