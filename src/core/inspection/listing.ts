import type { Row } from '../data/dataset';
import { textOf } from '../data/text';

// A file can have a million rows, so each list holds only its beginning, and the page asks for more of it by its key.

/** How many items to give of each list, by its key, where the first few are not enough. */
export type Extents = Record<string, number>;

export interface Listing<Item> {
  key: string;
  total: number;
  items: Item[];
}

export interface ListedRow {
  id: string;
  line: number;
  text: string;
  gold: string | null;
}

export interface Lister {
  list<From, Item>(
    name: unknown[],
    all: readonly From[],
    atFirst: number,
    itemOf: (one: From) => Item,
  ): Listing<Item>;
  row(row: Row, gold: string | null): ListedRow;
}

const longestText = 300;

export function listerFor(dataset: number, textColumns: number[], extents: Extents): Lister {
  return {
    list(name, all, atFirst, itemOf) {
      const key = JSON.stringify([dataset, ...name]);
      return { key, total: all.length, items: all.slice(0, extents[key] ?? atFirst).map(itemOf) };
    },
    row: (row, gold) => ({
      id: row.id,
      line: row.line,
      text: textOf(row, textColumns).slice(0, longestText),
      gold,
    }),
  };
}
