import type { Dataset } from '../data/dataset';
import { savedForm, type Label } from '../data/labels';
import { listIn, valuesIn } from '../data/lists';
import { memory } from '../data/remembered';

// Gold that has a place for each label, with a 1 where the row has it: as a list in one cell, or in a column for each.

const bits = new Map(Object.entries({ 0: false, 1: true, false: false, true: true }));

export const bitOf = (value: string): boolean | undefined => bits.get(savedForm(value).replace(/\.$/, ''));

/**
 * The gold value that each place of a list stands for. That is its number, unless `labels` names as many labels in
 * another way. Undefined if it names another number of them.
 */
export function valuesOfPlaces(
  size: number,
  labels: readonly Label[],
  relabel: Record<string, string> = {},
): string[] | undefined {
  const numbers = Array.from({ length: size }, (_, place) => String(place));
  const names = labels.map(({ name }) => name);
  if (numbers.some((number) => Object.hasOwn(relabel, number))) return numbers;
  if (names.every((name) => numbers.includes(name))) return numbers;
  return names.length === size ? names : undefined;
}

type GoldColumns = Pick<Dataset, 'gold' | 'table'>;

export function bitsIn(cells: string[], gold: number[]): (boolean | undefined)[] {
  const filled = gold.map((column) => cells[column]!).filter((cell) => cell.trim());
  return valuesIn(filled.flatMap((cell) => listIn(cell) ?? cell)).map(bitOf);
}

const sizes = memory();

/** The value of each place, if every row with gold has a 1 in just one place. */
export function oneHotPlaces(
  { gold, table }: GoldColumns,
  labels: readonly Label[],
  relabel?: Record<string, string>,
): string[] | undefined {
  const size = sizes(table, gold, () => {
    let found = 0;
    for (const { cells } of table.records) {
      const own = bitsIn(cells, gold);
      if (own.length === 0) continue;
      if (
        own.length !== (found ||= own.length) ||
        own.includes(undefined) ||
        own.filter(Boolean).length !== 1
      )
        return 0;
    }
    return found;
  });
  if (size < 2) return undefined;
  if (gold.length === 1) return valuesOfPlaces(size, labels, relabel);
  return gold.length === size ? gold.map((column) => table.columns[column]!) : undefined;
}
