import type { Dataset } from '../../data/dataset';
import { memory } from '../../data/remembered';
import { votingRows } from '../../gold/items';
import { collectGold } from '../../gold/majority';
import { votesIn } from '../../gold/votes';
import { findName } from '../../names';
import type { Field, GoldReader, Judgement, Task } from '../task';
import { fieldsIn, fieldsText } from '../values';

/** A field that is judged, with its own task. */
export interface Part {
  field: Field;
  task: Task;
}

/** The dataset as if this field's columns were its only gold. */
export function datasetOfField(dataset: Dataset, { columns, labels }: Pick<Field, 'columns' | 'labels'>) {
  const gold = columns.map((name) => findName(dataset.columns, name)).filter((column) => column >= 0);
  const own = { ...dataset, gold, goldNames: columns };
  return { dataset: own, votesOf: votesIn(own, dataset.relabel, labels) };
}

/** A row's judgement for one field. A reply that lacks the field, or has no label in it, is unparsed there. */
export function judgedIn<J extends Judgement>({ field, task }: Part, one: J): J {
  const inner = (value: string | null | undefined) =>
    typeof value === 'string' ? fieldsIn(value).get(field.name) : undefined;
  const [gold, predicted = null] = [inner(one.gold)!, inner(one.predicted)];
  if (one.predicted === null) return { ...one, gold, guess: inner(one.guess) };
  return {
    ...one,
    gold,
    predicted,
    outcome: predicted === null ? 'unparsed' : task.isRight(gold, predicted) ? 'right' : 'wrong',
  };
}

const golds = memory();

/** A row has gold only if each of its fields has. */
export function goldOfFields(whole: Dataset, parts: Part[]): ReturnType<Task['goldOf']> {
  const { rows, itemColumn, relabel, separator } = whole;
  return golds(rows, [parts.map(({ field }) => field), itemColumn, relabel, separator], () => {
    const all = parts.map(({ field, task }) => {
      const { dataset, votesOf } = datasetOfField(whole, field);
      const { labelled, tied } = task.goldOf(dataset, votesOf);
      return { field, tied, values: new Map(labelled.map(({ index, gold }) => [index, gold])) };
    });
    const tied = new Set(all.flatMap((part) => part.tied.map(({ index }) => index)));
    return collectGold(whole, votingRows(whole, () => []).rows, ({ index }) => {
      if (tied.has(index)) return ['', ''];
      return all.every(({ values }) => values.has(index))
        ? [fieldsText(all.map(({ field, values }) => [field, values.get(index)!]))]
        : [];
    });
  });
}

export function fieldsReaderOf(whole: Dataset, parts: Part[]): GoldReader {
  const readers = parts.map(({ field, task }) => {
    const { dataset, votesOf } = datasetOfField(whole, field);
    return task.goldReader(dataset, votesOf);
  });
  return {
    goldOf(raters) {
      const values = readers.map((reader) => reader.goldOf(raters));
      return values.includes(undefined)
        ? undefined
        : fieldsText(parts.map(({ field }, i) => [field, values[i]!]));
    },
    cellsFor(gold, row) {
      const values = parts.map(({ field }) => fieldsIn(gold).get(field.name));
      // The other fields' cells stay as they are spelt.
      return readers.flatMap((reader, i) =>
        values[i] === undefined || values[i] === reader.goldOf([row]) ? [] : reader.cellsFor(values[i], row),
      );
    },
  };
}
