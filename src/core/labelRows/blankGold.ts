import type { Dataset, Row } from '../data/dataset';
import { datasetOfField } from '../tasks/fields/parts';
import { taskFor } from '../tasks/kinds/taskFor';
import type { TaskShape } from '../tasks/task';
import { fieldsText } from '../tasks/values';

// Which rows are still to be labelled.

export const judgedFields = ({ fields = [] }: TaskShape) => fields.filter(({ columns }) => columns.length);

/** Whether an evaluation reads a row with only blank gold cells as "no value", and not as "no gold". */
export function countsBlankAsGold(shape: TaskShape): boolean {
  return shape.fields ? judgedFields(shape).every(({ task }) => task === 'text') : shape.task === 'text';
}

/** A row is open if its gold is blank, or one of its fields that needs a label has none. */
export function isOpenIn(dataset: Dataset, shape: TaskShape): (row: Row) => boolean {
  const needed = judgedFields(shape)
    .filter(({ task }) => task !== 'text')
    .map((field) => datasetOfField(dataset, field).dataset.gold);
  const sets = [dataset.gold, ...needed];
  return ({ cells }) => sets.some((columns) => columns.every((column) => !cells[column]!.trim()));
}

/** Gives the fields that a row has gold for. Undefined for a task without fields. */
export function knownFieldsIn(whole: Dataset, shape: TaskShape): (row: Row) => string | undefined {
  const readers = judgedFields(shape).map((field) => {
    const { dataset, votesOf } = datasetOfField(whole, field);
    return { field, reader: taskFor(field).goldReader(dataset, votesOf) };
  });
  return (row) =>
    shape.fields && fieldsText(readers.map(({ field, reader }) => [field, reader.goldOf([row]) ?? null]));
}
