import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';

type Value = string | number | null;

/** Sorts a table by the column whose header was chosen: numbers from the highest, and text from A. Blanks come last. */
export function useSorting<T>(
  items: readonly T[],
  valueOf: (item: T, column: string) => Value,
  first: { column?: string; isReversed?: boolean } = {},
) {
  const [order, setOrder] = useState(first);
  const { column, isReversed = false } = order;
  const compare = (a: Value, b: Value) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const difference =
      typeof a === 'string' ? a.localeCompare(String(b), undefined, { numeric: true }) : Number(b) - a;
    return isReversed ? -difference : difference;
  };
  const isText = column !== undefined && items.some((item) => typeof valueOf(item, column) === 'string');
  const direction = isText === isReversed ? 'descending' : 'ascending';
  return {
    sorted:
      column === undefined
        ? items
        : items.toSorted((a, b) => compare(valueOf(a, column), valueOf(b, column))),
    header: (name: string, title?: string, kind?: string): ComponentChildren => (
      <th scope="col" class={kind} aria-sort={name === column ? direction : undefined}>
        <button
          title={title}
          onClick={() => setOrder({ column: name, isReversed: name === column && !isReversed })}
        >
          {name.replaceAll('.', '.\u200B')}
        </button>
      </th>
    ),
  };
}
