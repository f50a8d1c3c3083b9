import { greatest, median, range } from 'd3-array';
import { labelsFromGold, resolveLabels, statedLabels, type Label } from '../data/labels';
import { InputError, inputError } from '../diagnostics';
import { checkGoldLists, doubtsAbout, labelsFor, type LabelSource, type Opened } from '../gold/opened';
import { setFormOf } from '../gold/sets';
import { groupByGold } from '../gold/votes';
import { quote, quoteAll } from '../names';
import type { ReadSettings } from '../settings/read';
import type { ValueTask } from '../settings/schema';
import { datasetOfField } from '../tasks/fields/parts';
import { numbersOf } from '../tasks/graded/gradedTask';
import { hasOneLabel, type Field, type TaskShape } from '../tasks/task';
import type { StatedField } from './planFields';

// From the settings and the gold, what a row's answer is.

type LabelFinder = (opened: Opened, source: LabelSource) => Label[];

function oneLabel(opened: Opened, source: LabelSource): Label[] {
  const labels = labelsFor(opened, source);
  const doubts = doubtsAbout(opened, labels);
  if (doubts.length) throw new InputError(doubts);
  return labels;
}

/** A scale of whole numbers also has the grades that no row happens to have. */
function withoutGaps(labels: Label[], numbers: number[], source: LabelSource): Label[] {
  const [lowest, highest] = [Math.min(...numbers), Math.max(...numbers)];
  const isScale = numbers.every(Number.isInteger) && numbers.some((number) => numbers.includes(number + 1));
  if (!isScale) return labels;
  if (highest - lowest >= 2 * numbers.length) {
    const odd = greatest(numbers, (number) => Math.abs(number - median(numbers)!))!;
    throw inputError(
      source.placeOf('task'),
      `The grade ${odd} is far from the others. If it means that there is none, set data.relabel: { ${odd}: "" }. Otherwise list the whole scale under labels.`,
    );
  }
  return range(lowest, highest + 1).map(
    (number) => labels[numbers.indexOf(number)] ?? { name: String(number), answers: [String(number)] },
  );
}

const labelFinders: Record<ValueTask, LabelFinder> = {
  single: oneLabel,

  graded(opened, source) {
    const labels = oneLabel(opened, source);
    const [names, numbers] = [quoteAll(labels.map(({ name }) => name)), numbersOf(labels)];
    const steps = new Set(numbers?.slice(1).map((number, i) => Math.sign(number - numbers[i]!)));
    if (steps.size > 1)
      throw inputError(
        source.placeOf('labels'),
        `The grades ${names} are not in order. List them from the lowest to the highest.`,
      );
    if (source.settings.labels) return labels;
    if (numbers) return withoutGaps(labels, numbers, source);
    throw inputError(
      source.placeOf('task'),
      `The order of the grades cannot be told from ${names}. List them under labels, from the lowest to the highest.`,
    );
  },

  multiple(opened, source) {
    const form = setFormOf(opened.dataset, opened.known);
    if (form.places && !source.settings.labels)
      return resolveLabels(
        [...new Set(form.places)].map((name) => ({ name, answer: name })),
        () => opened.placeOf('label'),
      );
    const votesOf: Opened['votesOf'] = ({ cells }) => form.setsOf({ cells, line: 0 }).flat();
    return oneLabel({ ...opened, votesOf, kind: `sets ${opened.dataset.separator ?? ''}` }, source);
  },

  text(_, source) {
    if (!source.settings.labels) return [];
    throw inputError(
      source.placeOf('labels'),
      'With task: text, any value can be the answer, so there are no labels. Remove labels, or the task.',
    );
  },
};

function ofField(opened: Opened, field: Pick<Field, 'columns' | 'labels'>): Opened {
  return { ...opened, ...datasetOfField(opened.dataset, field), known: field.labels };
}

/** Throws if gold that should be one label a row is written as something else. */
export function checkGoldShape(opened: Opened, shape: TaskShape): void {
  if (hasOneLabel(shape)) checkGoldLists(opened);
  for (const field of shape.fields ?? [])
    if (field.columns.length) checkGoldShape(ofField(opened, field), field);
}

/** Unless it `usesGold`, the file may hold any. */
export function planTask(
  opened: Opened,
  read: ReadSettings,
  stated: StatedField[] | undefined,
  usesGold = true,
): TaskShape {
  const labelsOf = (task: ValueTask, own: Opened, source: LabelSource) => {
    if (usesGold) checkGoldShape(own, { task, labels: [] });
    return labelFinders[task](own, source);
  };
  const { task = 'single', data } = read.settings;
  const tasks = stated?.map((field) => field.task) ?? [task];
  if (opened.settings.separator !== undefined && !tasks.includes('multiple'))
    throw inputError(
      read.placeOf(
        'data',
        Math.max(
          0,
          data.findIndex(({ separator }) => separator),
        ),
        'separator',
      ),
      'data.separator is for rows with several labels. Set task: multiple, or remove it.',
    );
  if (!stated) return { ...(task !== 'single' && { task }), labels: labelsOf(task, opened, read) };

  const fields = stated.map((field): Field => {
    const { name, columns, type, labels, task: own = 'single' } = field;
    const source: LabelSource = {
      settings: { labels },
      placeOf: (...path) => read.placeOf('fields', name, ...path),
    };
    const part = ofField(opened, { columns, labels: statedLabels(labels) });
    if (!field.task && !labels) refuseFreeText(part, name, source);
    const found = labelsOf(own, part, source);
    if (own !== 'text' && found.length === 0)
      throw inputError(
        source.placeOf('labels'),
        `The field ${quote(name)} has no labels to choose from. List them under its labels, or set its task to text.`,
      );
    return { name, task: own, labels: found, columns, ...(type && { type }) };
  });
  return { task: 'fields', labels: [], fields };
}

const leastRowsToTell = 4;

/** Whether most values of the gold column are a row's own, as an order number is. */
function holdsFreeText({ dataset, votesOf }: Pick<Opened, 'dataset' | 'votesOf'>): boolean {
  const filled = groupByGold(dataset).groups.filter(({ first }) => votesOf(first).length);
  const rows = filled.reduce((total, group) => total + group.rows, 0);
  return (
    rows >= leastRowsToTell &&
    labelsFromGold(filled.flatMap(({ first }) => votesOf(first))).length > 0.75 * rows
  );
}

/** As labels, such values would be shown to the model, and rows without one would be left out. */
function refuseFreeText(part: Opened, name: string, source: LabelSource): void {
  if (!holdsFreeText(part)) return;
  throw inputError(
    source.placeOf(),
    `Most values occur only once in the field ${quote(name)}. To extract it, give the field "task: text". If these are labels, list them under its labels.`,
    {
      code: 'unsettled',
      choices: [
        { title: `Extract ${quote(name)} as text`, setting: ['fields', name, 'task'], value: 'text' },
      ],
    },
  );
}
