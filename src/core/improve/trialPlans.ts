import type { LabelledRow } from '../data/dataset';
import type { Files } from '../data/files';
import { ranked } from '../data/order';
import { copiesAmong } from '../data/text';
import { diagnosticsIn, inputError, unlessBroken } from '../diagnostics';
import type { Pool } from '../examples/examples';
import { baseName } from '../format';
import { inGroupsOf } from '../parts/groups';
import { onTestPart, selectRows } from '../parts/prepare';
import { bindToDataset, type Bound } from '../plans/bind';
import { planBound, planRuns, readPrompt, type Plan } from '../plans/plan';
import { lessonsOf } from '../plans/pool';
import { requireRows } from '../plans/stops';
import { inLayout, sourceColumns } from '../predictors/learned/sourceColumns';
import type { Lessons } from '../predictors/predictor';
import type { Settings } from '../settings/schema';
import { halvesOf } from './halves';
import { withoutTestExamples, withoutVaryingExamples } from './hiddenExamples';

// The one place that decides which rows a search sees. No plan from here has a row of the test part.

/** Plain data, so that it can cross from a worker. */
export interface TrialPlans {
  text: string;
  settings: Settings;
  /** On the half of the rows that chooses among candidates. */
  choosing: Plan;
  /** On the other half, which measures what was chosen. */
  checking: Plan;
  /** Some training rows, laid out as the choosing rows are. Empty where the rows are cross-validated. */
  training: LabelledRow[];
  /** As in "the dev part of tickets.csv". */
  source: string;
  /** The groups of judged rows that it shows as examples. */
  shownGroups: number[];
  hasTestPart: boolean;
}

const mostRowsInHalf = 500;
const mostTrainingRows = 200;

/** Undefined for a text that has an error, on any of its datasets. */
export async function planCandidates({ file, texts }: { file: string; texts: string[] }, files: Files) {
  const planned: (TrialPlans | undefined)[] = [];
  for (const text of texts) {
    const plans = await planTrials({ file, text }, files).catch(
      (thrown: unknown) => void diagnosticsIn(thrown),
    );
    const hasOthers = plans !== undefined && plans.settings.data.length > 1;
    const isBroken = hasOthers && (await planRuns({ file, text, overrides: [] }, files)).plans.length === 0;
    planned.push(isBroken ? undefined : plans);
  }
  return planned;
}

export async function planTrials(
  { file, text }: { file: string; text: string },
  files: Files,
): Promise<TrialPlans> {
  const { prompt, read } = readPrompt({ file, text, overrides: [] });
  const bound = await bindToDataset(prompt, read, 0, files);
  requireRows(bound);
  const { data, prepared, pool } = bound;
  const { dataset } = data;
  // With no dev part, an evaluation uses the test part. What is left is the training part.
  const hasNoDev = prepared.split === 'test';
  const rows = hasNoDev ? prepared.training! : selectRows(data, prepared).rows;
  const part = { test: 'the training part of ', dev: 'the dev part of ', none: '' }[prepared.split ?? 'none'];
  const source = part + baseName(dataset.file);

  const { choosing, isChoosing } = halvesOf(rows, bound, source);
  const testRows = onTestPart(prepared)?.evaluated ?? [];
  const sealed = withoutTestExamples(bound, testRows, read);
  const indices = new Set(rows.map(({ index }) => index));
  const sharesRows = (other?: Pool) =>
    other?.layout.file === dataset.file && other.rows.some(({ index }) => indices.has(index));
  const isCrossValidated = sharesRows(bound.lessons);
  if (
    sharesRows(pool) &&
    dataset.groupColumn !== undefined &&
    (sealed.examples?.settings.pick ?? 'fixed') !== 'fixed'
  )
    throw inputError(
      read.placeOf('examples', 'pick'),
      'With no dev part, the search would show a row examples from its own group. Add a dev part to data.split, or set examples.pick to fixed.',
    );
  const planOn = (judged: LabelledRow[], kept: (row: LabelledRow) => boolean, shown: Bound['prompt']) => {
    const unlimited = { ...data, settings: { ...data.settings, limit: undefined } };
    const own = { ...prepared, evaluated: judged, otherPart: undefined };
    const lessons =
      bound.lessons &&
      (isCrossValidated
        ? lessonsOf(undefined, unlimited, own, shown)
        : lessonsOf(
            withoutGroupsOf(bound.lessons, rows, bound),
            unlimited,
            { ...own, evaluated: rows },
            shown,
          ));
    const narrow = { ...bound, data: unlimited, prepared: own, prompt: shown, lessons };
    const { plan } = planBound({ prompt, read, index: 0, bound: narrow }, files);
    return { ...plan, rows: plan.rows.filter(kept).slice(0, mostRowsInHalf) };
  };
  const checking = planOn(rows, (row) => !isChoosing(row), sealed);
  const shown = copiesAmong(
    { rows, textColumns: sealed.textColumns },
    { textColumns: [], rows: sealed.examples?.chosen ?? [] },
  );
  return {
    text,
    settings: read.settings,
    choosing: planOn(
      choosing,
      () => true,
      withoutVaryingExamples(
        sealed,
        rows.filter((row) => !isChoosing(row)),
      ),
    ),
    checking,
    training: trainingRowsOf(bound, [...rows, ...testRows]),
    source,
    shownGroups: shown.map(({ index }) => checking.groups.get(index) ?? index),
    hasTestPart: testRows.length > 0,
  };
}

function withoutGroupsOf(pool: Lessons, judged: LabelledRow[], { data }: Bound): Lessons {
  const related = new Set(
    inGroupsOf(
      { rows: pool.rows, groupColumn: pool.layout.groupColumn },
      { rows: judged, groupColumn: data.dataset.groupColumn },
    ),
  );
  return related.size ? { ...pool, rows: pool.rows.filter((row) => !related.has(row)) } : pool;
}

/** Some of the rows that the prompt learns from, without any copy of the `judged` ones. */
function trainingRowsOf(
  { data: { dataset }, prompt, pool, lessons = pool }: Bound,
  judged: LabelledRow[],
): LabelledRow[] {
  const { textColumns, bindings } = prompt;
  const columns = [...new Set([...textColumns, ...bindings.columnsRead])];
  // A file of examples need not have every column that the prompt reads.
  const sources =
    lessons &&
    unlessBroken(() => sourceColumns({ layout: dataset, bound: prompt, lessons }, columns, undefined));
  if (!sources) return [];
  const some = ranked(lessons.rows, 'training').slice(0, mostTrainingRows);
  const copies = new Set(copiesAmong({ ...lessons, rows: some }, { rows: judged, textColumns }));
  return inLayout(
    some.filter((row) => !copies.has(row)),
    dataset,
    sources,
  );
}
