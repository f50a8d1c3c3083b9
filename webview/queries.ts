import type { Figures } from '../src/core/tasks/figures';
import type { RowQuery } from '../src/core/views/resultsPage';
import type { Narrowing, RowKind } from '../src/core/views/rowList';
import { send } from './host';

/** Figures that lead to their rows. With `field`, they are one field's. */
export interface BreakdownProps {
  figures: Figures;
  query: RowQuery;
  field?: string;
}

export function ask(query: RowQuery, change: Partial<RowQuery>): void {
  send({ kind: 'query', query: { ...query, ...change } });
}

/** Adds to what the rows are narrowed by, or with `undefined` takes from it. */
export function narrow(query: RowQuery, change: Narrowing): void {
  ask(query, { narrowing: { ...query.narrowing, ...change }, page: 0 });
}

function isChosen({ narrowing }: RowQuery, wanted: Narrowing): boolean {
  const given = (one: Narrowing) =>
    JSON.stringify(
      Object.entries<unknown>({ ...one })
        .filter(([, value]) => value !== undefined)
        .sort(),
    );
  return given(narrowing) === given(wanted);
}

/** The props of a button that shows just the rows behind a figure, and all rows when it is pressed again. */
export function showing(query: RowQuery, narrowing: Narrowing, kind: RowKind = 'all') {
  const isPressed = isChosen(query, narrowing);
  return {
    'aria-pressed': isPressed,
    onClick: () =>
      ask(query, {
        ...(isPressed ? { kind: 'all', narrowing: {} } : { kind, narrowing }),
        page: 0,
        expanded: [],
      }),
  };
}
