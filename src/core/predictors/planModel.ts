import { contentColumns, requireColumn, type Layout, type Row } from '../data/dataset';
import type { Files } from '../data/files';
import { error, InputError, inputError, wholeLine, type Diagnostic, type Place } from '../diagnostics';
import type { Pool } from '../examples/examples';
import type { AnswerPlan } from '../models/answer';
import type { LocalModel, ServerModel } from '../models/ports';
import { quote } from '../names';
import { messagesFor, type BoundPrompt } from '../prompt/boundPrompt';
import type { Prompt } from '../prompt/prompty';
import type { ReadSettings } from '../settings/read';
import { placeOf } from '../source';
import type { BaselineRequest } from './baseline/training';
import { trainingFor } from './baseline/trainingRows';
import { labelsOfClassPredictions } from './column/classPredictions';
import { relabelsPredictions } from './column/relabelling';
import { planAnswer } from './planAnswer';
import { planServer } from './server/planServer';

/** Who is asked what. Plain data, so that it can cross from a worker. */
export interface Asking {
  model:
    | LocalModel
    | ServerModel
    | {
        kind: 'column';
        name: string;
        column: number;
        hasDecimalCommas?: boolean;
        labelOfCell?: Map<string, string>;
      }
    | ({ kind: 'baseline' } & Omit<BaselineRequest, 'texts'>);
  answer: AnswerPlan;
  patternPlace?: Place;
  prompt: BoundPrompt;
  columns: string[];
  /** Errors unless the model turns out to be a classifier, which reads `data.text` and no template. */
  chatProblems: Diagnostic[];
}

export interface AskingInput {
  prompt: Prompt;
  read: ReadSettings;
  layout: Layout;
  bound: BoundPrompt;
  pool?: Pool;
  rows: Row[];
  /** A baseline must not learn from rows that it is measured on. */
  isMeasured: boolean;
}

export function planAsking(input: AskingInput, files: Files): { asking: Asking; warnings: Diagnostic[] } {
  const { prompt, read, layout, bound, pool, rows, isMeasured } = input;
  const { answer, warnings } = planAnswer(read, bound.labels, bound.parameters);
  const common = {
    answer,
    patternPlace: read.placeOf('answer', 'pattern'),
    prompt: bound,
    columns: layout.columns,
  };
  const name = read.settings.model?.baseline;
  if (name) {
    const evaluated = { rows: isMeasured ? rows : [], textColumns: bound.textColumns };
    const { training, warnings: more } = trainingFor(pool, evaluated, read.placeOf('model', 'baseline'));
    return {
      asking: { ...common, model: { kind: 'baseline', name, training }, chatProblems: [] },
      warnings: more,
    };
  }
  const model = modelFor(read, layout, bound, files);
  if (model.kind === 'column') {
    const labelOfCell = labelsOfClassPredictions(read, bound.labels, { layout, rows, column: model.column });
    if (labelOfCell)
      return { asking: { ...common, model: { ...model, labelOfCell }, chatProblems: [] }, warnings };
    const relabelsAll =
      relabelsPredictions(read, bound, { rows, column: model.column, relabel: layout.relabel }) || undefined;
    return { asking: { ...common, answer: { ...answer, relabelsAll }, model, chatProblems: [] }, warnings };
  }
  const chatProblems = chatProblemsOf(prompt, read, layout, bound, rows[0]!);
  if (chatProblems.length && (!layout.text || model.kind === 'server')) throw new InputError(chatProblems);
  return { asking: { ...common, model, chatProblems }, warnings };
}

function modelFor(
  read: ReadSettings,
  layout: Layout,
  { parameters }: BoundPrompt,
  files: Files,
): Asking['model'] {
  const { settings, placeOf: place } = read;
  if (!settings.model) {
    throw inputError(
      place('model'),
      'No model is named. Add one, as in "model: HuggingFaceTB/SmolLM2-360M-Instruct".',
      { code: 'noModel' },
    );
  }
  const { column: name, id = '', url } = settings.model;
  if (url !== undefined) return planServer({ ...settings.model, id, url }, read, parameters);
  if (name !== undefined) {
    const column = requireColumn(layout, name, place('model', 'column'));
    if (!layout.gold.includes(column))
      return { kind: 'column', name, column, hasDecimalCommas: layout.hasDecimalCommas };
    const message = `${quote(name)} is the gold column, which is always right. Name the column with the predictions.`;
    throw inputError(place('model', 'column'), message);
  }
  const { revision, weights, device } = settings.model;
  const model = { kind: 'local', id, revision, weights, device, place: place('model', 'id') } as const;
  const folder = files.resolve(id, model.place?.file);
  if (files.isFolder(folder)) return { ...model, folder };
  if (isHubId(id)) return model;
  throw inputError(
    model.place,
    `The model ${quote(id)} is neither a Hugging Face id, such as HuggingFaceTB/SmolLM2-360M-Instruct, nor a folder (there is none at ${folder}).`,
    { code: 'noModel' },
  );
}

export function isHubId(id: string): boolean {
  return /^\w[\w.-]*\/\w[\w.-]*$/.test(id);
}

/** With a chat model, these prompts would run, and give a figure that means nothing. */
function chatProblemsOf(
  { source, bodyStart, notes }: Prompt,
  read: ReadSettings,
  layout: Layout,
  prompt: BoundPrompt,
  row: Row,
) {
  const problems = [
    ...notes.map(({ place, message, detail }) => error(place, message, detail)),
    ...prompt.parameters.problems,
  ];
  if (prompt.labels.length < 2) {
    problems.push(
      error(read.placeOf('labels'), 'With one label, every answer is right. List two or more under labels.'),
    );
  }
  if (prompt.bindings.columnsRead.length === 0) {
    const columns = contentColumns(layout).map((index) => layout.columns[index]!);
    const column = columns[0] ?? 'text';
    const remedy = read.settings.answer?.rowsPerRequest
      ? `Loop over them, as in {% for item in rows %}{{ item[${quote(column)}] }}{% endfor %}.`
      : `Add a column, as in {{ row[${quote(column)}] }}, or for a classifier set data.text.`;
    const message = `The prompt reads nothing from the row, so every row would get the same answer. ${remedy}`;
    problems.push(
      error(placeOf(source, { start: bodyStart, end: source.text.length }), message, {
        code: 'readsNothing',
        columns,
        hasRows: read.settings.answer?.rowsPerRequest !== undefined,
      }),
    );
  }
  // The nearest examples are not known yet, so any stand in.
  const examples =
    prompt.examples?.settings.pick === 'nearest' ? prompt.examples.candidates.flat().slice(0, 1) : undefined;
  if (messagesFor(prompt, row, examples).at(-1)?.role === 'assistant') {
    const message =
      'The prompt ends with an assistant turn, so the answer would be a second one. End it with a user turn.';
    problems.push(error(wholeLine(source.file, source.text.trimEnd().split('\n').length), message));
  }
  return problems;
}
