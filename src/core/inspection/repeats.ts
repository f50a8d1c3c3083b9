import { sum } from 'd3-array';
import { groupBy } from '../counting';
import type { Row } from '../data/dataset';
import { hash } from '../data/hash';
import { textKeyOf } from '../data/text';
import type { ListedRow, Lister, Listing } from './listing';

/** The copies of one text. The first of each label is listed before any second. */
export type Copies = Listing<ListedRow>;

export interface Repeats {
  /** In all the repeated texts. */
  rows: number;
  commonest: Listing<Copies>;
  conflicts: Listing<Copies>;
}

const textsAtFirst = 50;
const copiesAtFirst = 8;

/** `golds` has the label of each row that has one, by its index. */
export function repeatsIn(
  rows: Row[],
  golds: Map<number, string>,
  textColumns: number[],
  lister: Lister,
): Repeats {
  const textKey = (row: Row) => textKeyOf(row, textColumns);
  const groups = [...groupBy(textColumns.length ? rows : [], textKey).values()]
    .filter(({ length }) => length > 1)
    .sort((a, b) => b.length - a.length);
  const conflicts = groups.filter(
    (copies) => new Set(copies.flatMap(({ index }) => golds.get(index) ?? [])).size > 1,
  );
  const listed = (copies: Row[]): Copies => {
    const firsts = [...groupBy(copies, ({ index }) => golds.get(index) ?? '').values()].map(
      ([first]) => first!,
    );
    const name = ['copies', hash(textKey(copies[0]!))];
    const some = lister.list(name, [...new Set([...firsts, ...copies])], copiesAtFirst, (row) => row);
    const inOrder = some.items.sort((a, b) => a.index - b.index);
    return { ...some, items: inOrder.map((row) => lister.row(row, golds.get(row.index) ?? null)) };
  };
  return {
    rows: sum(groups, ({ length }) => length),
    commonest: lister.list(['commonest'], groups, textsAtFirst, listed),
    conflicts: lister.list(['conflicts'], conflicts, textsAtFirst, listed),
  };
}
