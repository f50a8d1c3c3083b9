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
import { nothing } from '../tasks/readings';
import type { Reading } from '../tasks/task';
import type { LabellingPlan } from './planLabelling';

export interface Labelled extends Sheet {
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
  usage?: Usage;
  /** Says so if the answers are from several of a server's models, or from a cache that could not be checked. */
  serverNotes: string[];
}

interface AddedColumn {
  name: string;
  isJson?: boolean;
  valueOf: (result: { reading: Reading; failure: string }) => string | number | boolean | null | undefined;
}

/** A deferred row has no prediction, so that nothing takes its guess for one. */
const deferringColumns = (isJson: boolean): AddedColumn[] => [
  { name: 'deferred', isJson: true, valueOf: ({ reading }) => reading.guess !== undefined },
  { name: 'guess', isJson, valueOf: ({ reading }) => reading.guess },
];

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
  if (plan.answer.calibrate && !fitted?.bias)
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
    data: { label: plan.prompt.goldNames, relabel: plan.relabel, separator: plan.separator },
  });
  const start = performance.now();
  const decision = fitted ?? task.fit([], plan.answer) ?? {};
  const results = plan.rows.map((): { reading: Reading; failure: string } | undefined => undefined);
  const totals = { unparsed: 0, failed: 0, computed: 0, cached: 0 };
  const models = new Set<string>();
  for await (const answered of answerAll(predictor, asked, options)) {
    for (const name of reportedModelsIn(answered) ?? []) models.add(name);
    for (const { row, answer, cached } of answered) {
      const reading = task.decide(read(answer), decision);
      let failure = '';
      if (answer.kind === 'failed') {
        failure = `failed: ${answer.reason}`;
        totals.failed++;
      } else if (reading.isUnread) {
        const why = whyUnparsed(reading);
        failure = `unparsed: ${[outputOf(model, answer)].flat().join('\n')}${why ? ` (the reply ${why})` : ''}`;
        totals.unparsed++;
      }
      if (answer.kind !== 'failed') totals[cached ? 'cached' : 'computed']++;
      results[row.index] = { reading, failure };
    }
  }

  const { task: kind, fields = [] } = plan.prompt;
  const isJson = kind === 'multiple' || kind === 'fields';
  const columns: AddedColumn[] = [
    {
      name: 'predicted',
      isJson,
      valueOf: ({ reading }) => reading.predicted,
    },
    { name: 'confidence', isJson: true, valueOf: ({ reading }) => reading.confidence },
    ...Object.keys(task.extrasOf(nothing)).map((name): AddedColumn => ({
      name,
      isJson:
        name === 'expectedGrade' ||
        fields.some((field) => field.task === 'multiple' && name === `predicted_${field.name}`),
      valueOf: ({ reading }) => task.extrasOf(reading)[name],
    })),
    ...(plan.answer.unsure === undefined ? [] : deferringColumns(isJson)),
    ...(totals.failed + totals.unparsed
      ? [{ name: 'failure', valueOf: ({ failure }) => failure } satisfies AddedColumn]
      : []),
  ];
  const cellOf = (value: ReturnType<AddedColumn['valueOf']>) =>
    String(typeof value === 'number' ? Number(value.toFixed(6)) : (value ?? ''));
  const predictions = results.flatMap((result) => result?.reading.predicted ?? []);
  const saved = savedSheetOf(plan);
  const added = unusedNames(
    columns.map(({ name }) => name),
    saved,
  );
  return {
    ...saved,
    columns: [...plan.columns, ...added],
    jsonColumns: [
      ...plan.jsonColumns,
      ...columns.flatMap((column, i) => (column.isJson ? plan.columns.length + i : [])),
    ],
    rows: saved.rows.map((cells, i) => [
      ...cells,
      ...columns.map(({ valueOf }) => cellOf(results[i] && valueOf(results[i]))),
    ]),
    added,
    done: predictions.length,
    deferred: results.filter((result) => result?.reading.guess !== undefined).length,
    model,
    labels: [...tally(predictions.flatMap(task.classesOf))].sort((a, b) => b[1] - a[1]),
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
