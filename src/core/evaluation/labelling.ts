import { tally } from '../counting';
import type { Row } from '../data/dataset';
import type { Sheet, Table } from '../data/table';
import { cleanRows } from '../data/text';
import { inputError, type Diagnostic } from '../diagnostics';
import { count } from '../format';
import { findName, quote } from '../names';
import { outputOf, readerFor } from '../results/outcome';
import type { ModelIdentity } from '../results/run';
import { textOverride } from '../settings/overrides';
import { find } from '../settings/tree';
import { askerFor, type AskOptions } from './ask';
import { answerAll } from './batches';
import { bindTemplate, bindToDataset } from './bind';
import { readPrompt, type PromptInput } from './plan';
import { planAsking, type Asking } from './planModel';
import type { Files, Services } from './ports';
import { open } from './prepare';

/** Plain data, so that it can cross from a worker. */
export interface LabellingPlan extends Asking, Pick<Table, 'jsonColumns' | 'wantsMark'> {
  /** Every row of the file, in order. One that was cleaned also has its cells as they were `saved`. */
  rows: (Row & { saved?: string[] })[];
  /** The datasets that it reads. */
  inputs: string[];
}

// A flag for one of these is about the file to label, and would misread the prompt's own dataset.
const readingKey = /^data\.(encoding|delimiter|sheet|header|columns)$/;

/**
 * The prompt keeps the labels and examples that it is evaluated with. `file` takes its first dataset's column
 * settings, and nothing that would leave a row out.
 */
export async function planLabelling(
  input: PromptInput,
  file: string,
  files: Files,
): Promise<{ plans: [LabellingPlan]; diagnostics: Diagnostic[] }> {
  const swapped = readPrompt({ ...input, overrides: [textOverride('data', file), ...input.overrides] });
  const { prompt, read } = swapped;
  const hasOwnData = find(prompt.settings, ['data']) !== undefined;
  const overrides = input.overrides.filter(({ key }) => !readingKey.test(key));
  const own = await bindToDataset(
    prompt,
    hasOwnData ? readPrompt({ ...input, overrides }).read : read,
    0,
    files,
    false,
  );
  const { labels, examples } = own.prompt;
  if (labels.length === 0)
    throw inputError(read.placeOf('labels'), 'There are no labels to choose from. List them under labels.');

  const { where, id, ...settings } = read.settings.data[0]!;
  const { dataset } = await open(settings, (...path) => read.placeOf('data', 0, ...path), files, {
    needsGold: false,
  });
  const { bound } = bindTemplate(prompt, read, dataset, own.pool?.layout, labels);
  const { records, jsonColumns, wantsMark } = dataset.table;
  const rows = cleanRows(dataset.rows, bound.textColumns, settings.clean).map((row) => {
    const saved = records[row.index]!.cells;
    return row.cells === saved ? row : { ...row, saved };
  });
  const asking = planAsking(swapped, dataset, { ...bound, examples }, rows[0]!, files);
  const inputs = [dataset.file, own.data.dataset.file, ...(own.pool ? [own.pool.layout.file] : [])];
  return { plans: [{ ...asking, rows, jsonColumns, wantsMark, inputs }], diagnostics: own.warnings };
}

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
}

/** Nothing is stored but the answers, in the cache, which is how an interrupted labelling goes on. */
export async function labelAll(
  plan: LabellingPlan,
  services: Services,
  options: AskOptions,
): Promise<Labelled> {
  const asker = await askerFor(plan, services, options);
  const { identity: model } = asker;
  const read = readerFor({ labels: plan.prompt.labels, model });
  const start = performance.now();
  const results = new Array<[predicted: string, confidence: string, failure: string]>(plan.rows.length);
  const totals = { unparsed: 0, failed: 0, computed: 0 };
  for await (const answered of answerAll(asker, plan.rows, options)) {
    for (const { row, answer, cached } of answered) {
      const { predicted, confidence } = read(answer);
      let failure = '';
      if (answer.kind === 'failed')
        [failure, totals.failed] = [`failed: ${answer.reason}`, totals.failed + 1];
      else if (predicted === null)
        [failure, totals.unparsed] = [
          `unparsed: ${String(outputOf({ model }, { answer }))}`,
          totals.unparsed + 1,
        ];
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
    seconds: Math.max(0, (performance.now() - start) / 1000 - asker.loadingSeconds),
  };
}

/** A file that was labelled before keeps those columns, and the new ones are numbered. */
function unusedNames(names: string[], taken: string[]): string[] {
  for (let number = 1; ; number++) {
    const numbered = names.map((name) => (number === 1 ? name : `${name}_${number}`));
    if (numbered.every((name) => findName(taken, name) < 0)) return numbered;
  }
}

export function describeLabelled({ rows, added, failed, unparsed }: Labelled, file: string): string {
  const faults = [
    ...(failed ? [`${count(failed)} failed`] : []),
    ...(unparsed ? [`${count(unparsed)} could not be read`] : []),
  ];
  const done = count(rows.length - failed - unparsed);
  return faults.length
    ? `Labelled ${done} of ${count(rows.length, 'row')} in ${file}. ${faults.join(' and ')}: the column ${quote(added[2]!)} says why.`
    : `Labelled ${count(rows.length, 'row')} in ${file}, in the column ${quote(added[0]!)}.`;
}
