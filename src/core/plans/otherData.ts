import type { LabelledRow, Layout } from '../data/dataset';
import type { Files } from '../data/files';
import { copiesAmong } from '../data/text';
import { inputError } from '../diagnostics';
import { baseName, count } from '../format';
import { checkReviews, openLabelled } from '../gold/opened';
import { quote } from '../names';
import { inGroupsOf } from '../parts/groups';
import { prepare, selectRows } from '../parts/prepare';
import { asksToFitThresholds } from '../predictors/asking/planDecision';
import { predictorFor } from '../predictors/kinds/predictorFor';
import type { Prompt } from '../prompt/prompty';
import type { ReadSettings } from '../settings/read';
import type { DatasetSettings } from '../settings/datasetSchema';
import { bindTemplate, type Bound } from './bind';
import { checkGoldShape } from './planTask';
import { groupColumnIn } from './pool';
import { formGivenBy, savedFormOf, splitFormFlags } from './savedForm';

/**
 * Ties the classifier that the prompt's `own` data gives to another file, as `--data` asks. That file's rows with a text
 * that anything was fitted on take the place of a training part.
 */
export async function bindToHeldOut(
  prompt: Prompt,
  read: ReadSettings,
  own: Bound,
  files: Files,
  needsGold: boolean,
): Promise<Bound> {
  const { labels, examples } = own.prompt;
  const known = read.settings.labels ?? labels.map(({ name }) => ({ name, answer: name }));
  const data = await openLabelled(
    await asSaved(read, own, files),
    (...path) => read.placeOf('data', 0, ...path),
    files,
    {
      needsGold,
      labels: known,
    },
  );
  if (
    data.dataset.file === own.data.dataset.file &&
    data.dataset.rows === own.data.dataset.rows &&
    own.prepared.otherPart
  )
    throw inputError(
      undefined,
      `--data names the prompt's own file, and would evaluate its dev and test parts together. Remove --data, and add --test for the test part.`,
    );
  checkReviews(data);
  checkGoldShape(data, own.prompt);
  const { bound, included, warnings } = bindTemplate(
    prompt,
    read,
    { data: data.dataset, examples: own.pool?.layout, shape: own.prompt },
    files,
  );
  const lost = [...own.prompt.bindings.variables].find(
    ([name, { kind }]) =>
      kind !== 'constant' && (bound.bindings.variables.get(name)?.kind ?? 'constant') === 'constant',
  );
  if (lost)
    throw inputError(
      undefined,
      `${baseName(data.dataset.file)} has no column for ${quote(lost[0])}, which the prompt reads from each row. Add it, or name it with --set data.inputs.`,
    );

  const prepared = prepare(data, own.prompt, bound.textColumns, [own.pool?.settings, own.lessons?.settings]);
  const evaluated = {
    rows: prepared.labelled,
    textColumns: bound.textColumns,
    groupColumn: data.dataset.groupColumn,
  };
  const fitted = new Set(
    fittedRows(own, read).flatMap((some) => [
      ...copiesAmong(evaluated, some),
      ...inGroupsOf(evaluated, {
        rows: some.rows,
        groupColumn: some.layout && groupColumnIn(some.layout, data),
      }),
    ]),
  );
  const test = prepared.labelled.filter((row) => !fitted.has(row));
  if (needsGold && fitted.size > 0 && test.length === 0)
    throw inputError(
      undefined,
      `The classifier was fitted on all ${count(fitted.size, 'labelled row')} of ${baseName(data.dataset.file)}, so none can judge it. Name another file, or replace the prompt's data with --set data.file=FILE.`,
    );
  return {
    data,
    prepared: { ...prepared, evaluated: test, training: [...fitted] },
    pool: own.pool,
    lessons: own.lessons,
    // The labels may be values of the prompt's own dataset.
    prompt: { ...bound, examples, sentFiles: [...new Set([...bound.sentFiles, ...own.prompt.sentFiles])] },
    sources: [...new Set([data.dataset.file, ...own.sources, ...included])],
    warnings,
  };
}

/** How a file is saved belongs to that file. */
async function asSaved(
  { settings, overrides }: ReadSettings,
  own: Bound,
  files: Files,
): Promise<DatasetSettings> {
  const written = settings.data[0]!;
  const file = files.resolve(written.file, undefined);
  if (file === own.data.dataset.file) return written;
  const form = await savedFormOf({
    gold: own.data,
    given: formGivenBy(splitFormFlags(overrides).form, written),
    needed: written.label,
    read: (one, other = file) => files.readTable({ ...written, ...one, file: other }, undefined),
  });
  return { ...written, ...form };
}

/** The rows that the classifier learns from, or is shown. */
export function fittedRows(
  { data, prepared, pool, lessons, prompt }: Bound,
  { settings }: ReadSettings,
): { rows: LabelledRow[]; textColumns: number[]; layout?: Layout }[] {
  const { examples, textColumns } = prompt;
  const predictor = predictorFor(settings);
  const shown =
    examples?.settings.pick === 'fixed' ? { ...examples, rows: examples.chosen } : examples && pool;
  const learned = predictor.learns || asksToFitThresholds(settings) ? pool : shown;
  const isCalibrated = settings.answer?.calibrate === 'batch' && predictor.scores;
  return [
    ...[learned ?? [], lessons ?? []].flat(),
    ...(isCalibrated ? [{ rows: selectRows(data, prepared).rows, textColumns }] : []),
  ];
}
