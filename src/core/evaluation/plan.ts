import { requireColumn, type LabelledRow } from '../data/dataset';
import { textKeyOf } from '../data/examples';
import { seededOrder } from '../data/hash';
import { labelMatcher } from '../data/labels';
import { stratifiedSample } from '../data/sample';
import { error, InputError, inputError, isError, warning, wholeLine, type Diagnostic } from '../diagnostics';
import { baseName, count } from '../format';
import { quote, suggest } from '../names';
import { examplesShownTo, messagesFor, type BoundPrompt } from '../prompt/boundPrompt';
import { parsePrompt, type Prompt } from '../prompt/prompty';
import type { RunHeader } from '../results/run';
import type { Override } from '../settings/overrides';
import { readSettings, type ReadSettings } from '../settings/read';
import { placeOf } from '../source';
import type { Message } from '../template/messages';
import { bindToDataset, type Bound } from './bind';
import type { Files, LocalModel } from './ports';

export interface PromptInput {
  file: string;
  text: string;
  overrides: Override[];
}

/** One run, checked and ready to start. Plain data, so that it can cross from a worker. */
export interface Plan {
  header: Omit<RunHeader, 'id' | 'started' | 'model'>;
  model: LocalModel | { kind: 'column'; name: string; column: number };
  prompt: BoundPrompt;
  /** In the order of evaluation, which is seeded, so that any part of a run is a fair sample. */
  rows: LabelledRow[];
  /** Errors unless the model turns out to be a classifier, which reads `data.text` and no template. */
  chatProblems: Diagnostic[];
}

/** A plan for each dataset, or none if any diagnostic is an error. No model is touched. */
export function planRuns(input: PromptInput, files: Files): { plans: Plan[]; diagnostics: Diagnostic[] } {
  try {
    const { prompt, read } = readPrompt(input);
    const runs = read.settings.data.map((_, index) => planRun(prompt, read, index, files));
    const distinct = new Map(
      runs.flatMap(({ warnings }) => warnings).map((one) => [JSON.stringify(one), one]),
    );
    return { plans: runs.map(({ plan }) => plan), diagnostics: [...distinct.values()] };
  } catch (thrown) {
    if (thrown instanceof InputError) return { plans: [], diagnostics: thrown.diagnostics };
    throw thrown;
  }
}

/** The messages for the first dataset's `number`th row, from 1. */
export function renderRow(input: PromptInput, number: number, files: Files): Message[] {
  const { prompt, read } = readPrompt(input);
  const { dataset, prompt: bound } = bindToDataset(prompt, read, 0, files);
  const row = dataset.rows[number - 1];
  if (row) return messagesFor(bound, row);
  const rows = count(dataset.rows.length, 'row');
  throw inputError(
    undefined,
    `There is no row ${number}: ${baseName(dataset.file)} has ${rows}, counted from 1.`,
  );
}

function readPrompt({ file, text, overrides }: PromptInput) {
  const { prompt, diagnostics } = parsePrompt(file, text);
  if (diagnostics.some(isError)) throw new InputError(diagnostics);
  return { prompt, read: readSettings(prompt.settings, overrides) };
}

function planRun(prompt: Prompt, read: ReadSettings, index: number, files: Files) {
  const bound = bindToDataset(prompt, read, index, files);
  const { dataset, labelled, settings } = bound;
  const { labels, textColumns, examples } = bound.prompt;
  if (labelled.length === 0) {
    throw inputError(
      read.placeOf('data', index, 'label'),
      `No row of ${baseName(dataset.file)} has a gold label in the column ${quote(dataset.columns[dataset.gold]!)}. Label some rows, or set data.label.`,
    );
  }
  const model = modelFor(read, bound, files);
  const rows = seededOrder(
    stratifiedSample(labelled, settings.data.limit ?? Infinity),
    'order',
    ({ id }) => id,
  );
  const chatProblems = model.kind === 'local' ? chatProblemsOf(prompt, read, bound, rows[0]!) : [];
  if (chatProblems.length && !dataset.text) throw new InputError(chatProblems);

  const unusedLabels = labels.flatMap(({ name }, i) =>
    labelled.some(({ gold }) => gold === name)
      ? []
      : warning(
          read.placeOf('labels', i),
          `No row of ${baseName(dataset.file)} has the label ${quote(name)}.`,
        ),
  );
  const warnings = [...bound.warnings, ...unusedLabels, ...ownExampleWarnings(bound, rows)];
  const predictions = model.kind === 'column' ? model.column : -1;
  const otherColumns = [...dataset.columns.keys()].filter(
    (i) => dataset.columns[i] !== '' && i !== dataset.gold && i !== predictions,
  );
  const header: Plan['header'] = {
    prompt: { file: prompt.source.file, name: prompt.name, text: prompt.source.text },
    settings: { ...settings, model: read.settings.model!, positive: positiveFor(read, bound) },
    labels,
    columns: dataset.columns,
    textColumns: textColumns.length ? textColumns : otherColumns,
    exampleLines: examples?.chosen.map(({ line }) => line) ?? [],
    counts: {
      read: dataset.rows.length,
      withoutGold: dataset.rows.length - labelled.length,
      planned: rows.length,
    },
    warnings: warnings.map(({ message }) => message),
  };
  return { plan: { header, model, prompt: bound.prompt, rows, chatProblems }, warnings };
}

function modelFor(
  { settings, placeOf: place }: ReadSettings,
  { dataset }: Bound,
  files: Files,
): Plan['model'] {
  if (!settings.model) {
    throw inputError(
      place('model'),
      'No model is named. Add one, as in "model: HuggingFaceTB/SmolLM2-360M-Instruct".',
    );
  }
  const { column: name, id = '', ...options } = settings.model;
  if (name !== undefined) {
    const column = requireColumn(dataset, name, place('model', 'column'));
    if (column !== dataset.gold) return { kind: 'column', name, column };
    const message = `${quote(name)} is the gold column, which is always right. Name the column with the predictions.`;
    throw inputError(place('model', 'column'), message);
  }
  const model = { kind: 'local', id, ...options, place: place('model', 'id') } as const;
  const folder = files.resolve(id, model.place?.file);
  if (files.isFolder(folder)) return { ...model, folder };
  if (isHubId(id)) return model;
  throw inputError(
    model.place,
    `The model ${quote(id)} is neither a Hugging Face id, such as HuggingFaceTB/SmolLM2-360M-Instruct, nor a folder (there is none at ${folder}).`,
  );
}

export function isHubId(id: string): boolean {
  return /^\w[\w.-]*\/\w[\w.-]*$/.test(id);
}

function positiveFor(
  { settings: { positive }, placeOf: place }: ReadSettings,
  { prompt: { labels } }: Bound,
) {
  if (positive === undefined) return undefined;
  const match = labelMatcher(labels)(positive);
  if (match !== undefined) return match;
  const names = labels.map(({ name }) => name);
  throw inputError(
    place('positive'),
    `${quote(positive)} is not a label. ${suggest(positive, names, 'labels')}`,
  );
}

/** With a chat model, these prompts would run, and give a figure that means nothing. */
function chatProblemsOf(
  { source, bodyStart }: Prompt,
  read: ReadSettings,
  { dataset, prompt }: Bound,
  row: LabelledRow,
) {
  const problems: Diagnostic[] = [];
  if (prompt.labels.length < 2) {
    problems.push(
      error(read.placeOf('labels'), 'With one label, every answer is right. List two or more under labels.'),
    );
  }
  if (prompt.bindings.columnsRead.length === 0) {
    const column = dataset.columns.find((name, i) => name !== '' && i !== dataset.gold) ?? 'text';
    const message = `The prompt reads nothing from the row, so every row would get the same answer. Add a column, as in {{ row[${quote(column)}] }}, or for a classifier set data.text.`;
    problems.push(error(placeOf(source, { start: bodyStart, end: source.text.length }), message));
  }
  if (messagesFor(prompt, row).at(-1)?.role === 'assistant') {
    const message =
      'The prompt ends with an assistant turn, so the answer would be a second one. End it with a user turn.';
    problems.push(error(wholeLine(source.file, source.text.trimEnd().split('\n').length), message));
  }
  return problems;
}

function ownExampleWarnings({ dataset, prompt }: Bound, rows: LabelledRow[]): Diagnostic[] {
  if (!prompt.examples) return [];
  const { chosen } = prompt.examples;
  const keys = new Set(chosen.map(({ textKey }) => textKey));
  const copies = rows
    .filter((row) => keys.has(textKeyOf(row, prompt.textColumns)))
    .sort((a, b) => a.line - b.line);
  if (!copies[0]) return [];
  const isAnyShort = copies.some((row) => examplesShownTo(prompt, row).length < chosen.length);
  const message =
    `An example has the same text as ${count(copies.length, 'evaluated row')}, first on line ${copies[0].line}. ` +
    `Such a row is shown the next example in line${isAnyShort ? ', or one fewer where the pool has no other' : ''}.`;
  return [warning(wholeLine(dataset.file, copies[0].line), message)];
}
