import type { Dataset } from '../data/dataset';
import type { Files } from '../data/files';
import { labelMatcher } from '../data/labels';
import { holdsLabels, isNamedLikePrediction } from '../data/sideColumns';
import { opensAsText } from '../data/table';
import { inputError, type Place } from '../diagnostics';
import { baseName } from '../format';
import { openLabelled, type Opened } from '../gold/opened';
import { findName, quote } from '../names';
import { bindTemplate, openSource } from '../plans/bind';
import { readPrompt, type PromptInput } from '../plans/plan';
import { statedFields, withGoldOf } from '../plans/planFields';
import { planTask } from '../plans/planTask';
import type { BoundPrompt } from '../prompt/boundPrompt';
import type { ReadSettings } from '../settings/read';
import { hasOneLabel, type TaskShape } from '../tasks/task';
import { judgedFields } from './blankGold';
import { withColumns } from './rowKeys';

export interface OpenedToLabel {
  /** It has every gold column, blank where the file lacks one. */
  data: Opened;
  shape: TaskShape;
  prompt: BoundPrompt;
  /** The columns that the person sees. */
  shown: number[];
  /** The gold columns that the file lacks. */
  added: string[];
}

/** The prompt's `index`th dataset, with none of the checks that need gold. Throws if Label Rows cannot write its gold. */
export async function openToLabel(input: PromptInput, index: number, files: Files): Promise<OpenedToLabel> {
  const { prompt, read: written } = readPrompt(input);
  const placeOf: Opened['placeOf'] = (...path) => written.placeOf('data', index, ...path);
  const named = written.settings.data[index];
  if (!named)
    throw inputError(
      undefined,
      `${baseName(input.file)} no longer lists this dataset. Run Label Rows again.`,
    );
  requireTextFile(named.file, placeOf('file'));
  const fields = await statedFields(prompt, written, index, files, false);
  const read = withGoldOf(fields, written);
  const given = read.settings.data[index]!;
  let added: string[] = [];
  const readTable: Files['readTable'] = async (...request) => {
    const table = await files.readTable(...request);
    added = given.label.filter((name) => findName(table.columns, name) < 0);
    return withColumns(table, added);
  };
  const data = await openLabelled(given, placeOf, { ...files, readTable }, { labels: read.settings.labels });
  const shape = planTask(data, read, fields);
  requireOneRater(data, shape);
  if (shape.labels.length === 0 && shape.task !== 'text' && !shape.fields)
    throw inputError(
      placeOf('label'),
      'There are no labels to choose from. List them in the prompt, as in "labels: [spam, other]".',
    );
  const examples =
    read.settings.examples && ((await openSource('examples', data, read, files)) ?? data).dataset;
  const { bound } = bindTemplate(prompt, read, { data: data.dataset, examples, shape }, files);
  return { data, shape, prompt: bound, shown: shownColumns(data.dataset, bound, read), added };
}

export function requireTextFile(file: string, place?: Place): void {
  if (!opensAsText(file))
    throw inputError(
      place,
      `Label Rows cannot write to ${baseName(file)}. Save it as CSV, TSV or JSON Lines, and label that file.`,
    );
}

function requireOneRater({ dataset, settings, placeOf }: Opened, shape: TaskShape): void {
  const isVote = (task: Pick<TaskShape, 'task'>, columns: string[]) =>
    columns.length > 1 && (hasOneLabel(task) || task.task === 'text');
  if (
    settings.item !== undefined ||
    isVote(shape, settings.label) ||
    judgedFields(shape).some((field) => isVote(field, field.columns))
  )
    throw inputError(
      placeOf(settings.item === undefined ? 'label' : 'item'),
      'This gold is a vote of several raters, and Label Rows cannot tell which one you are. Label with a copy of the prompt that names only your column in data.label, and has no data.item.',
    );
  const derived = dataset.gold.find((column) => dataset.derived?.has(column));
  if (derived !== undefined)
    throw inputError(
      placeOf('label'),
      `The column ${quote(dataset.columns[derived]!)} is worked out from a labelling tool's export, so it cannot be written. Label in that tool, or name a new column in data.label.`,
    );
}

/** What the model reads, without anything that looks like a prediction, so that gold is independent of every model. */
function shownColumns(dataset: Dataset, prompt: BoundPrompt, { settings }: ReadSettings): number[] {
  const { columns, table, text = [] } = dataset;
  const match = labelMatcher(prompt.labels);
  const predictions = findName(columns, settings.model?.column ?? '');
  const read = [...new Set([...prompt.bindings.columnsRead, ...prompt.textColumns])]
    .filter((column) => column !== predictions)
    .sort((a, b) => a - b);
  const suggests = (column: number) =>
    isNamedLikePrediction(columns[column]!) ||
    holdsLabels(table.records, column, (cell) => match(cell) !== undefined);
  const shown = read.filter((column) => text.includes(column) || !suggests(column));
  if (shown.length) return shown;
  throw inputError(
    undefined,
    `No column of ${baseName(dataset.file)} is clearly the text to label. Name it in data.text.`,
  );
}
