import type { LabelledRow } from '../data/dataset';
import { lotOf } from '../data/hash';
import { copyKeyOf } from '../data/text';
import { inputError } from '../diagnostics';
import { count } from '../format';
import { groupKeyOf } from '../parts/groups';
import type { Bound } from '../plans/bind';

// With fewer, no difference could be clear.
const leastGroupsInHalf = 8;

/** A row's half depends on its group or its text alone, so a row that chose in one search never measures in the next. */
export function halvesOf(rows: LabelledRow[], { data, prepared, prompt }: Bound, source: string) {
  const unitOf = (row: LabelledRow) =>
    groupKeyOf(row, data.dataset.groupColumn) ?? copyKeyOf(row, prompt.textColumns);
  const choosing = rows.filter((row) => lotOf('improve', unitOf(row)) < 0.5);
  const [all, chosen] = [rows, choosing].map((some) => new Set(some.map(unitOf)).size) as [number, number];
  if (Math.min(chosen, all - chosen) < leastGroupsInHalf)
    throw inputError(
      data.placeOf(prepared.split ? 'split' : 'file'),
      `Improving a prompt takes about 30 labelled rows with distinct texts or groups, and ${source} has ${count(all)}. Label more rows${prepared.split || data.settings.limit ? ', or change data.split or data.limit' : ''}.`,
    );
  const indices = new Set(choosing.map(({ index }) => index));
  return { choosing, isChoosing: ({ index }: LabelledRow) => indices.has(index) };
}
