import { InputError, RunError } from '../core/diagnostics';
import { baseName } from '../core/format';
import { classesOf } from '../core/models/identity';
import type { Plan } from '../core/plans/plan';
import { predictorOf } from '../core/predictors/kinds/predictorFor';
import { withFurtherWork } from '../core/runner/further';
import { Rehearsal, type EstimablePlan } from '../core/runner/rehearsal';
import { serverOf } from '../core/runs/cost';
import { estimateRun, type Estimate, type RunEstimate } from '../core/runs/estimate';
import { precedentsIn } from '../core/runs/precedents';
import type { StudyStep } from '../core/studies/planStudy';
import { runNames } from '../core/studies/runNames';
import { reasonFor } from '../core/studies/runStudy';
import type { Work } from '../core/work';
import type { Host } from './host';
import type { EstimatedWork } from './lookups';

/** A checked job whose cost can be told before it runs. */
export interface Estimable {
  /** It asks a server that has a price, or one on another machine that has none. */
  mayBePaid: boolean;
  /** What running it would ask, take and cost. */
  estimate(work: Work): Promise<Estimate>;
}

// An estimate sends nothing, downloads nothing and stores no run or answer. It needs no key and no consent.

/** Of asking about each plan's `rows` in turn, and first those of its `fittedOn`. Each is named after its dataset. */
export function estimatePlans(
  plans: EstimablePlan[],
  of: EstimatedWork,
  host: Host,
  work: Work,
): Promise<Estimate> {
  return estimating(of, host, work, async (estimate) => {
    const runs = [];
    for (const plan of plans) runs.push(await estimate(plan, of.file, baseName(plan.prompt.dataFile)));
    return { runs, failures: [] };
  });
}

/** Of a prompt's runs, one for each dataset. */
export async function estimateRuns(
  plans: Plan[],
  of: EstimatedWork,
  host: Host,
  work: Work,
): Promise<Estimate> {
  const names = runNames(plans.map(headerOf));
  const { runs, failures } = await estimatePlans(plans.map(withFurtherWork), of, host, work);
  return { runs: runs.map((run, i) => ({ ...run, name: names[i]! })), failures };
}

/** As in the study itself, a run that fails does not stop the others. */
export function estimateStudy(
  steps: StudyStep[],
  planOf: (step: StudyStep) => Promise<Plan>,
  of: EstimatedWork,
  host: Host,
  work: Work,
): Promise<Estimate> {
  return estimating(of, host, work, async (estimate) => {
    const results = [];
    // A classifier reads no prompt, so the study runs it once on each set of texts.
    const classified = new Set<string>();
    for (const step of steps) {
      if (classified.has(step.textKey)) continue;
      const plan = await planOf(step);
      const result = await estimate(withFurtherWork(plan), step.input.file, '').catch((thrown: unknown) => {
        if (work.signal.aborted || !(thrown instanceof InputError || thrown instanceof RunError))
          throw thrown;
        return { reason: reasonFor(thrown) };
      });
      if ('model' in result && classesOf(result.model)) classified.add(step.textKey);
      results.push({
        result,
        header: { ...headerOf(plan, step.mark.index), study: { ...step.mark, id: '' } },
      });
    }
    const names = runNames(results.map(({ header }) => header));
    const named = results.map(({ result }, i) => ({ ...result, name: names[i]! }));
    return { runs: named.filter((one) => 'model' in one), failures: named.filter((one) => 'reason' in one) };
  });
}

/** Enough of a header to name the run by. */
function headerOf({ header, model }: Plan, index: number) {
  return { ...header, id: `run ${index + 1}`, started: '', model: predictorOf(model).identityOf(model) };
}

type Estimator = (plan: EstimablePlan, promptFile: string, name: string) => Promise<RunEstimate>;

/** What one plan of `job` would cache is free for its later ones. */
async function estimating(
  of: EstimatedWork,
  host: Host,
  { signal, onActivity }: Work,
  job: (estimate: Estimator) => Promise<Estimate>,
): Promise<Estimate> {
  onActivity({ title: 'Estimating the cost' });
  // It brings libraries that the editor's activation should not wait for.
  const { withLookups } = await import('./lookups');
  // The predictors' own progress would read as if rows were being answered.
  const options = { signal, onActivity: () => undefined, useCache: of.useCache };
  return withLookups(of, host, (lookups, earlier) => {
    const [usual, unlucky] = [new Rehearsal(lookups, 'sound'), new Rehearsal(lookups, 'wrong')];
    return job(async (plan, promptFile, name) => {
      const expected = await usual.of(plan, options);
      const server = serverOf(plan);
      const worst =
        server && plan.answer.generate?.rowsPerRequest ? await unlucky.of(plan, options) : expected;
      const counted = { name, rows: plan.rows.length, server, expected, worst };
      return estimateRun(counted, precedentsIn(earlier, expected.model, promptFile));
    });
  });
}
