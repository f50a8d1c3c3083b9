import { ranked } from '../data/order';
import { memory } from '../data/remembered';
import { inputError } from '../diagnostics';
import { inLayout, sourceColumns } from '../predictors/learned/sourceColumns';
import type { Lessons } from '../predictors/predictor';
import type { ReadSettings } from '../settings/read';
import type { Bound } from './bind';
import { lessonsOf } from './pool';

// More would add minutes to a run, and hardly move a threshold.
const mostRows = 2000;
const laidOut = memory();

/**
 * The training rows that a threshold is fitted on, laid out as the evaluated ones. None has the text of a judged row.
 * They are marked as evaluated, so that a readout is cross-validated on them: it is too sure of rows that it learned.
 */
export function thresholdRowsOf(
  { data, prepared, pool, lessons, prompt }: Bound,
  read: ReadSettings,
): Lessons {
  const [training, place] = [
    lessons ?? lessonsOf(pool, data, prepared, prompt),
    read.placeOf('answer', 'threshold'),
  ];
  if (training.areEvaluated)
    throw inputError(
      place,
      'A threshold is fitted on training rows, never on those that judge it, and there are none. Set some aside with data.split, name a file in examples.from, or give the threshold as a number.',
    );
  const { dataset } = data;
  const columns = [...new Set([...prompt.textColumns, ...prompt.bindings.columnsRead])];
  const sources = sourceColumns({ layout: dataset, bound: prompt, lessons: training }, columns, place);
  // Groups go into a column of their own, after the evaluated file's.
  const { groupColumn } = training.layout;
  const layout = {
    ...training.layout,
    columns: [...dataset.columns, ''],
    inputs: dataset.inputs,
    gold: dataset.gold,
    derived: dataset.derived,
    groupColumn: groupColumn === undefined ? undefined : dataset.columns.length,
  };
  if (groupColumn !== undefined) sources.set(dataset.columns.length, groupColumn);
  const rows = laidOut(training.rows, [[...sources], layout.columns.length], () =>
    inLayout(ranked(training.rows, 'training').slice(0, mostRows), layout, sources),
  );
  return { ...training, layout, rows, textColumns: prompt.textColumns, areEvaluated: true };
}
