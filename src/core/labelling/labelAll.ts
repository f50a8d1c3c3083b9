import { sum } from 'd3-array';
import { tally } from '../counting';
import { sheetOfRecords, type Sheet } from '../data/table';
import { RunError } from '../diagnostics';
import { count } from '../format';
import { outputOf, type Usage } from '../models/answer';
import type { ModelIdentity } from '../models/identity';
import { fold, quote } from '../names';
import { answerAll } from '../predictors/answerAll';
import { openPredictor } from '../predictors/kinds/predictorFor';
import type { AskOptions } from '../predictors/predictor';
import { whyUnparsed } from '../replies/whyUnparsed';
import { fitOn } from '../runner/fitting';
import type { Services } from '../runner/services';
import { notesOnServerModels, reportedModelsIn } from '../runs/serverModels';
import { taskFor } from '../tasks/kinds/taskFor';
import type { LabellingPlan } from './planLabelling';

export interface Labelled extends Sheet {
  /** The columns after the user's own: the label, its confidence and, if any row has no label, the reason. */
  added: string[];
  model: ModelIdentity;
  /** Rows by label, the commonest first. */
  labels: [string, number][];
  withoutText: number;
  unparsed: number;
  failed: number;
  computed: number;
  cached: number;
  seconds: number;
  usage?: Usage;
  /** Says so if the answers are from several of a server's models, or from a cache that could not be checked. */
  serverNotes: string[];
}

/** The file to label as it was saved, with no column added yet. */
export function savedSheetOf(plan: LabellingPlan): Sheet {
  return sheetOfRecords(
    plan,
    plan.rows.map(({ saved }) => saved),
  );
}

/** Nothing is stored but the answers, in the cache, which is how an interrupted labelling goes on. */
export async function labelAll(
  plan: LabellingPlan,
  services: Services,
  options: AskOptions,
): Promise<Labelled> {
  const fitted = plan.fittedOn && (await fitOn(plan.fittedOn, services, options));
  if (plan.fittedOn && !fitted)
    throw new RunError(
      "Calibration takes its bias from the prompt's own rows, and none of them gave scores. Evaluate the prompt to see why.",
    );
  const asked = plan.rows.filter(({ hasText }) => hasText);
  const predictor = await openPredictor({ ...plan, rows: asked }, services, options);
  const { identity: model } = predictor;
  const task = taskFor(plan.prompt);
  const read = task.readerFor({
    model,
    answer: plan.answer,
    data: { label: plan.prompt.goldNames, relabel: plan.relabel },
  });
  const start = performance.now();
  const results = plan.rows.map((): [predicted: string, confidence: string, failure: string] => ['', '', '']);
  const totals = { unparsed: 0, failed: 0, computed: 0, cached: 0 };
  const models = new Set<string>();
  for await (const answered of answerAll(predictor, asked, options)) {
    for (const name of reportedModelsIn(answered) ?? []) models.add(name);
    for (const { row, answer, cached } of answered) {
      const reading = task.decide(read(answer), fitted ?? {});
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
      if (answer.kind !== 'failed') totals[cached ? 'cached' : 'computed']++;
      results[row.index] = [
        predicted ?? '',
        confidence === null ? '' : String(Number(confidence.toFixed(6))),
        failure,
      ];
    }
  }

  const names = ['predicted', 'confidence', ...(totals.failed + totals.unparsed ? ['failure'] : [])];
  const saved = savedSheetOf(plan);
  const added = unusedNames(names, saved);
  return {
    ...saved,
    columns: [...plan.columns, ...added],
    jsonColumns: [...plan.jsonColumns, plan.columns.length + 1],
    rows: saved.rows.map((cells, i) => [...cells, ...results[i]!.slice(0, added.length)]),
    added,
    model,
    labels: [...tally(results.map(([predicted]) => predicted).filter(Boolean))].sort((a, b) => b[1] - a[1]),
    withoutText: plan.rows.length - asked.length,
    ...totals,
    seconds: Math.max(0, (performance.now() - start) / 1000 - predictor.costs.loadingSeconds),
    usage: predictor.costs.usage,
    serverNotes: notesOnServerModels({ ...predictor.costs, reportedModels: [...models].sort() }),
  };
}

/** A file that was labelled before keeps those columns, and the new ones are numbered. */
function unusedNames(names: string[], { columns, records }: Sheet): string[] {
  // A field that holds an object has its name only in front of a dot, or in no column if the object is empty.
  const taken = new Set(columns.flatMap((name) => [name, ...(records ? name.split('.', 1) : [])]).map(fold));
  const isTaken = (name: string) =>
    taken.has(fold(name)) || records?.json.some((json) => json.includes(`"${name}":{}`));
  for (let number = 1; ; number++) {
    const numbered = names.map((name) => (number === 1 ? name : `${name}_${number}`));
    if (!numbered.some(isTaken)) return numbered;
  }
}

/** Whether a script must not take the file for done: a row failed, or the model gave no row a label. */
export function isUnfinished({ rows, withoutText, unparsed, failed }: Labelled): boolean {
  return failed > 0 || unparsed + withoutText === rows.length;
}

export function describeLabelled(labelled: Labelled, file: string): string {
  const { rows, added, labels, withoutText, failed, unparsed } = labelled;
  const faults = [
    ...(failed ? [`${count(failed)} failed`] : []),
    ...(unparsed ? [`${count(unparsed)} could not be read`] : []),
  ];
  if (faults.length + withoutText === 0)
    return `Labelled ${count(rows.length, 'row')} in ${file}, in the column ${quote(added[0]!)}.`;
  const done = count(sum(labels, ([, amount]) => amount));
  return [
    `Labelled ${done} of ${count(rows.length, 'row')} in ${file}.`,
    ...(faults.length ? [`${faults.join(' and ')}: the column ${quote(added[2]!)} says why.`] : []),
    ...(withoutText ? [`${count(withoutText)} had no text.`] : []),
  ].join(' ');
}
