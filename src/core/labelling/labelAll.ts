import { tally } from '../counting';
import { sheetOfRecords, type Sheet } from '../data/table';
import { count } from '../format';
import type { Usage } from '../models/answer';
import type { ModelIdentity } from '../models/identity';
import { fold, quote } from '../names';
import type { AskOptions } from '../predictors/predictor';
import { Meter } from '../runner/meter';
import type { EstimablePlan } from '../runner/rehearsal';
import type { Services } from '../runner/services';
import { costOfUsage, serverOf } from '../runs/cost';
import { totalUsage } from '../runs/measurement';
import { notesOnServerModels, reportedModelsIn } from '../runs/serverModels';
import { taskFor } from '../tasks/kinds/taskFor';
import type { Reading } from '../tasks/task';
import { addedColumnsOf, type AddedColumn } from './addedColumns';
import { openClassifier } from './classify';
import { evidenceOn, type Evidence } from './evidence';
import type { LabellingPlan } from './planLabelling';

export interface Labelled extends Sheet, Evidence {
  /** The columns after the user's own: the label, its confidence, any that the task adds and, last, why a row has no answer. */
  added: string[];
  model: ModelIdentity;
  /** Rows by label, the commonest first. */
  labels: [string, number][];
  withoutText: number;
  unparsed: number;
  failed: number;
  deferred: number;
  /** Rows that got a prediction. */
  done: number;
  computed: number;
  cached: number;
  seconds: number;
  /** Of a server, for the labelled rows too. */
  usage?: Usage;
  /** In dollars, if the server has a price. Null if it did not count its tokens. */
  spent?: number | null;
  /** Says so if the answers are from several of a server's models, or from a cache that could not be checked. */
  serverNotes: string[];
}

/** The file to label as it was saved, with no column added yet. */
export function savedSheetOf(plan: LabellingPlan): Sheet {
  return sheetOfRecords(
    plan.table,
    plan.rows.map(({ saved }) => saved),
  );
}

/** All that labelling asks a model about, in order: the file's rows, and then the labelled rows that correct its shares. */
export function askedFor(plan: LabellingPlan): EstimablePlan[] {
  const { rows, sample } = plan;
  return [
    { ...plan, rows: rows.filter(({ hasText }) => hasText) },
    ...(sample && 'plans' in sample ? sample.plans : []),
  ];
}

/** Nothing is stored but the answers, in the cache, which is how an interrupted labelling goes on. */
export async function labelAll(
  plan: LabellingPlan,
  unmetered: Services,
  options: AskOptions,
): Promise<Labelled> {
  const meter = new Meter(plan);
  const services = meter.around(unmetered);
  const asked = plan.rows.filter(({ hasText }) => hasText);
  const { model, costs, results: classified } = await openClassifier(plan, asked, services, options);
  const start = performance.now();
  const results = plan.rows.map((): { reading: Reading; failure: string } | undefined => undefined);
  const totals = { unparsed: 0, failed: 0, computed: 0, cached: 0 };
  const models = new Set<string>();
  for await (const some of classified) {
    for (const name of reportedModelsIn(some) ?? []) models.add(name);
    for (const { row, answer, cached, reading, failure } of some) {
      totals[answer.kind === 'failed' ? 'failed' : cached ? 'cached' : 'computed']++;
      totals.unparsed += Number(answer.kind !== 'failed' && failure !== '');
      results[row.index] = { reading, failure };
    }
  }
  const seconds = Math.max(0, (performance.now() - start) / 1000 - costs.loadingSeconds);
  const evidence = await evidenceOn(
    plan,
    { model, readingOf: ({ index }) => results[index]!.reading },
    services,
    options,
  );

  const columns = addedColumnsOf(plan, totals.failed + totals.unparsed > 0);
  const cellOf = (value: ReturnType<AddedColumn['valueOf']>) =>
    String(typeof value === 'number' ? Number(value.toFixed(6)) : (value ?? ''));
  const predictions = results.flatMap((result) => result?.reading.predicted ?? []);
  const saved = savedSheetOf(plan);
  const server = serverOf(plan);
  const usage = server && totalUsage(meter.measurements);
  const added = unusedNames(
    columns.map(({ name }) => name),
    saved,
  );
  return {
    ...saved,
    columns: [...saved.columns, ...added],
    jsonColumns: [
      ...saved.jsonColumns,
      ...columns.flatMap((column, i) => (column.isJson ? saved.columns.length + i : [])),
    ],
    rows: saved.rows.map((cells, i) => [
      ...cells,
      ...columns.map(({ valueOf }) => cellOf(results[i] && valueOf(results[i]))),
    ]),
    added,
    done: predictions.length,
    deferred: results.filter((result) => result?.reading.guess !== undefined).length,
    model,
    labels: [...tally(predictions.flatMap(taskFor(plan.prompt).classesOf))].sort((a, b) => b[1] - a[1]),
    withoutText: plan.rows.length - asked.length,
    ...totals,
    ...evidence,
    seconds,
    usage,
    spent: server?.price && costOfUsage(server.price, usage!),
    serverNotes: notesOnServerModels({ ...costs, reportedModels: [...models].sort() }),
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
  const { rows, added, done, withoutText, failed, unparsed, deferred } = labelled;
  const faults = [
    ...(failed ? [`${count(failed)} failed`] : []),
    ...(unparsed ? [`${count(unparsed)} could not be read`] : []),
  ];
  if (faults.length + withoutText + deferred === 0)
    return `Labelled ${count(rows.length, 'row')} in ${file}, in the column ${quote(added[0]!)}.`;
  return [
    `Labelled ${count(done)} of ${count(rows.length, 'row')} in ${file}.`,
    ...(faults.length ? [`${faults.join(' and ')}: the column ${quote(added.at(-1)!)} says why.`] : []),
    ...(deferred
      ? [`${count(deferred)} ${deferred === 1 ? 'is' : 'are'} deferred, for a person to decide.`]
      : []),
    ...(withoutText ? [`${count(withoutText)} had no text.`] : []),
  ].join(' ');
}
