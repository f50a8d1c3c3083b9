import { inputError } from '../diagnostics';
import { baseName, count } from '../format';
import { limitRows } from '../parts/limit';
import { describeSample } from '../runs/describe';
import { describeDataset } from '../runs/listing';
import type { RunOutcomes } from '../runs/outcome';
import { taskOf, type RunHeader } from '../runs/run';
import { identitiesOf, sameRows } from '../runs/sameRows';
import { isMistake } from '../tasks/deferring';
import { taskKey } from '../tasks/kinds/taskFor';
import type { Plan } from './plan';

// Quick runs on some of a prompt's rows.

export type Subset = NonNullable<RunHeader['subset']>;

const rowsInSample = 50;

function narrowed(plan: Plan, subset: Subset, rows: Plan['rows']): Plan {
  return {
    ...plan,
    rows,
    ratings: undefined,
    header: {
      ...plan.header,
      subset,
      raters: undefined,
      counts: { ...plan.header.counts, planned: rows.length },
    },
  };
}

/** The same rows every time. A dataset with no more than that is evaluated whole. */
export function samplePlan(plan: Plan): Plan {
  return plan.rows.length > rowsInSample
    ? narrowed(plan, 'sample', limitRows(plan.rows, rowsInSample))
    : plan;
}

/** The rows that the last runs got wrong, by the gold that they have now. `lastRuns` has one for each plan that has one. */
export function mistakePlans(plans: Plan[], lastRuns: (RunOutcomes | undefined)[]): Plan[] {
  const name = baseName(plans[0]!.header.prompt.file);
  if (!lastRuns.some(Boolean))
    throw inputError(undefined, `${name} has no finished run to take mistakes from. Evaluate it first.`);
  if (plans[0]!.answer.calibrate)
    throw inputError(
      undefined,
      'Calibrating on mistakes alone would change their labels by itself. Evaluate a sample instead.',
    );
  const origins = plans.flatMap(({ header }, i) => noteOnOrigin(describeDataset(header), lastRuns[i]));
  let lost = 0;
  const narrow = plans.flatMap((plan, i) => {
    const [last, task] = [lastRuns[i], taskOf(plan.header)];
    const places =
      last && taskKey(last.header) === taskKey(plan.header)
        ? sameRows(last.identities, identitiesOf(plan.header, plan.rows))
        : [];
    const rows = plan.rows.filter(({ gold }, row) => {
      const before = last?.outcomes[places[row] ?? -1];
      return before && before.outcome !== 'deferred' && !task.isRight(gold, before.predicted);
    });
    const kept = new Set(places);
    const gone = last?.outcomes.filter((one, place) => isMistake(one) && !kept.has(place)).length ?? 0;
    lost += gone;
    const warnings = [...plan.header.warnings, ...origins, ...(gone ? [describeLost(gone)] : [])];
    return rows.length ? narrowed({ ...plan, header: { ...plan.header, warnings } }, 'mistakes', rows) : [];
  });
  if (narrow.length) return narrow;
  const isSampled = lastRuns.some((last) => last?.header.subset === 'sample');
  throw inputError(
    undefined,
    `${lost ? describeLost(lost) : `The last ${isSampled ? 'sample' : 'run'} of ${name} got no row wrong.`} Evaluate all rows instead.`,
  );
}

/** Says so unless a dataset's mistakes are those of a run of all its rows. */
function noteOnOrigin(dataset: string, last: RunOutcomes | undefined): string[] {
  if (!last) return [`${dataset} is left out, since it has no finished run to take mistakes from.`];
  const sample = describeSample(last.header);
  return sample
    ? [`${dataset} has no finished run of all its rows, so these are only the mistakes in ${sample}.`]
    : [];
}

function describeLost(mistakes: number): string {
  return `Left out: ${count(mistakes, 'mistake')} of the last run, in rows that were edited or are no longer evaluated.`;
}
