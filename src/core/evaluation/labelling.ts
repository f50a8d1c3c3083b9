import { tally } from '../counting';
import type { Sheet } from '../data/table';
import { inputError } from '../diagnostics';
import { count } from '../format';
import { findName, quote } from '../names';
import { biasOf, calibrated } from '../results/calibration';
import { judgeFor } from '../results/outcome';
import { outputOf, readerFor, whyUnparsed } from '../results/reading';
import type { ModelIdentity, Usage } from '../results/run';
import { notesOnServerModels, reportedModelsIn } from '../results/serverModels';
import { askerFor } from './ask';
import type { AskOptions } from './asker';
import { answerAll } from './batches';
import type { LabellingPlan } from './planLabelling';
import type { Services } from './ports';

export interface Labelled extends Sheet {
  /** The columns after the user's own: the label, its confidence and, if any row has no label, the reason. */
  added: string[];
  model: ModelIdentity;
  /** Rows by label, the commonest first. */
  labels: [string, number][];
  unparsed: number;
  failed: number;
  computed: number;
  seconds: number;
  usage?: Usage;
  /** Says so if the answers are from several of a server's models, or from a cache that could not be checked. */
  serverNotes: string[];
}

/** Nothing is stored but the answers, in the cache, which is how an interrupted labelling goes on. */
export async function labelAll(
  plan: LabellingPlan,
  services: Services,
  options: AskOptions,
): Promise<Labelled> {
  const asker = await askerFor(plan, services, options);
  const { identity: model } = asker;
  const { labels } = plan.prompt;
  const read = readerFor({
    labels,
    model,
    settings: { answer: plan.answer, data: { label: plan.prompt.goldNames, relabel: plan.relabel } },
  });
  const bias = plan.answer.calibrate && (await evaluatedBias(plan, model, services));
  const start = performance.now();
  const results = new Array<[predicted: string, confidence: string, failure: string]>(plan.rows.length);
  const totals = { unparsed: 0, failed: 0, computed: 0 };
  const models = new Set<string>();
  for await (const answered of answerAll(asker, plan.rows, options)) {
    for (const name of reportedModelsIn(answered) ?? []) models.add(name);
    for (const { row, answer, cached } of answered) {
      const reading = bias ? calibrated(read(answer), bias, labels) : read(answer);
      const { predicted, confidence, isUnread } = reading;
      let failure = '';
      if (answer.kind === 'failed') {
        failure = `failed: ${answer.reason}`;
        totals.failed++;
      } else if (isUnread) {
        const why = whyUnparsed(reading);
        failure = `unparsed: ${[outputOf(model, answer)].flat().join('\n')}${why ? ` (the reply ${why})` : ''}`;
        totals.unparsed++;
      }
      if (!cached && answer.kind !== 'failed') totals.computed++;
      results[row.index] = [
        predicted ?? '',
        confidence === null ? '' : String(Number(confidence.toFixed(6))),
        failure,
      ];
    }
  }

  const names = ['predicted', 'confidence', ...(totals.failed + totals.unparsed ? ['failure'] : [])];
  const added = unusedNames(names, plan.columns);
  return {
    columns: [...plan.columns, ...added],
    jsonColumns: [...plan.jsonColumns, plan.columns.length + 1],
    wantsMark: plan.wantsMark,
    rows: plan.rows.map(({ cells, saved }, i) => [
      ...(saved ?? cells),
      ...results[i]!.slice(0, added.length),
    ]),
    added,
    model,
    labels: [...tally(results.map(([predicted]) => predicted).filter(Boolean))].sort((a, b) => b[1] - a[1]),
    ...totals,
    seconds: Math.max(0, (performance.now() - start) / 1000 - asker.costs.loadingSeconds),
    usage: asker.costs.usage,
    serverNotes: notesOnServerModels({ ...asker.costs, reportedModels: [...models].sort() }),
  };
}

/** The file's own mean would be another classifier than the one that was measured, and would depend on its mix of labels. */
async function evaluatedBias(
  { evaluated, calibratePlace }: LabellingPlan,
  model: ModelIdentity,
  services: Services,
) {
  const contentOf = (identity: ModelIdentity) =>
    identity.kind === 'local' ? [identity.revision, identity.weights].join() : '';
  const run = await services.lastFinishedRun(
    ({ prompt, settings, model: other, part }) =>
      !part &&
      prompt.file === evaluated.prompt &&
      prompt.fingerprint === evaluated.fingerprint &&
      settings.data.file === evaluated.data &&
      !settings.answer.generate &&
      contentOf(other) === contentOf(model),
  );
  const bias = run && biasOf(run.rows.map(judgeFor(run.header)));
  if (bias) return bias;
  throw inputError(
    calibratePlace,
    'Calibration takes its bias from a finished run of this prompt and model, and there is none. Evaluate the prompt first.',
  );
}

/** A file that was labelled before keeps those columns, and the new ones are numbered. */
function unusedNames(names: string[], taken: string[]): string[] {
  for (let number = 1; ; number++) {
    const numbered = names.map((name) => (number === 1 ? name : `${name}_${number}`));
    if (numbered.every((name) => findName(taken, name) < 0)) return numbered;
  }
}

export function describeLabelled({ rows, added, labels, failed, unparsed }: Labelled, file: string): string {
  const faults = [
    ...(failed ? [`${count(failed)} failed`] : []),
    ...(unparsed ? [`${count(unparsed)} could not be read`] : []),
  ];
  const done = count(labels.reduce((sum, [, amount]) => sum + amount, 0));
  return faults.length
    ? `Labelled ${done} of ${count(rows.length, 'row')} in ${file}. ${faults.join(' and ')}: the column ${quote(added[2]!)} says why.`
    : `Labelled ${count(rows.length, 'row')} in ${file}, in the column ${quote(added[0]!)}.`;
}
