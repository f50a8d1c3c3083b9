import { closestMatcher, withDecimalPoint } from './labels';
import { listIn, valuesIn } from './lists';
import type { Table } from './table';

/** Those of a column's distinct cells that `data.where` keeps for one value. A cell that is a list has each of its items. */
export function cellsWith(
  value: string,
  cells: string[],
  { classNames, hasDecimalCommas }: Table,
  column: number,
): string[] {
  const names = classNames?.get(column);
  const asNumber = (text: string) => (hasDecimalCommas ? withDecimalPoint(text) : text);
  const keep = (spelt: (item: string) => string) => {
    const values = cells.map((cell) => [cell, ...valuesIn(listIn(cell) ?? [])].map(spelt));
    const match = closestMatcher([asNumber(value)], values.flat());
    return cells.filter((_, i) => values[i]!.some((item) => match(item) !== undefined));
  };
  const byName = names ? keep((item) => (/^\d+$/.test(item) ? (names[Number(item)] ?? '') : '')) : [];
  return byName.length ? byName : keep(asNumber);
}
