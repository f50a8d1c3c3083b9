import { layoutOf, requireComputed, type LabelledRow } from '../data/dataset';
import { identityOf, memory } from '../data/remembered';
import { baseName } from '../format';
import type { Opened } from '../gold/opened';
import { limitRows } from '../parts/limit';
import { prepare, type Prepared } from '../parts/prepare';
import type { BoundPrompt } from '../prompt/boundPrompt';
import { poolTextColumns } from './textColumns';

// The rows that examples come from, and that a baseline learns from.

export function trainingPool(
  { dataset, settings }: Opened,
  { training }: Prepared,
  { textColumns }: BoundPrompt,
) {
  const name = `the training part of ${baseName(dataset.file)}`;
  return (
    training && {
      name,
      isTrainingPart: true,
      settings,
      layout: layoutOf(dataset),
      rows: training,
      textColumns,
    }
  );
}

export function poolOf(opened: Opened, data: Opened, prepared: Prepared, bound: BoundPrompt) {
  const { dataset, settings } = opened;
  const textColumns = poolTextColumns(data.dataset, bound.textColumns, dataset, bound.bindings);
  requireComputed(dataset, textColumns);
  const { training, labelled } = prepare(opened, bound.labels, textColumns, data.settings);
  const rows = limitRows(withoutJudgedParts(training ?? labelled, opened, data, prepared), settings.limit);
  const name = (training ? 'the training part of ' : '') + baseName(dataset.file);
  return {
    name,
    isTrainingPart: training !== undefined,
    settings,
    layout: layoutOf(dataset),
    rows,
    textColumns,
  };
}

const kept = memory();

/** Where `examples.from` names the evaluated file itself, its dev and test rows still teach nothing. */
function withoutJudgedParts(
  rows: LabelledRow[],
  pool: Opened,
  data: Opened,
  prepared: Prepared,
): LabelledRow[] {
  const { split, evaluated, otherPart = [] } = prepared;
  if (!split || pool.settings.file !== data.settings.file || pool.settings.sheet !== data.settings.sheet)
    return rows;
  return kept(rows, identityOf(evaluated), () => {
    const judged = new Set([...evaluated, ...otherPart].map(({ index }) => index));
    return rows.filter(({ index }) => !judged.has(index));
  });
}
