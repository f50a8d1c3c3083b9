import { count, interval, noValue, percent, ratio } from '../core/format';
import type { Figures, LabelErrors, ValueFigures } from '../core/tasks/figures';
import { table, type Table } from './document';

// The tables that only some tasks have.

function describeLabelErrors({ missed, added }: LabelErrors): string {
  if (missed.length && added.length) return `${added[0]!} in place of ${missed[0]!}`;
  return `${[...missed, ...added].join(' and ')} both ${missed.length ? 'missed' : 'added'}`;
}

export function labelErrorsTable(errors: LabelErrors[]): Table {
  return table(
    'Labels that go wrong together',
    ['Mistake', 'Rows'],
    'lr',
    errors.map((one) => [describeLabelErrors(one), count(one.rows)]),
  );
}

export const valueOutcomes: Record<keyof ValueFigures['rows'], string> = {
  found: 'The right value',
  rightlyNone: 'Rightly no value',
  other: 'Another value',
  missed: 'No value, where there is one',
  invented: 'A value, where there is none',
};

export function valuesTable({ rows }: ValueFigures): Table {
  const lines = Object.entries(valueOutcomes).map(([key, name]) => [
    name,
    count(rows[key as keyof typeof rows]),
  ]);
  return table('Values', ['The model gave', 'Rows'], 'lr', lines);
}

export function fieldsTable(fields: NonNullable<Figures['fields']>): Table {
  const rows = fields.map(({ name, figures: { accuracy, accuracyInterval, macroF1, values, unparsed } }) => [
    name,
    percent(accuracy),
    accuracyInterval ? interval(accuracyInterval) : noValue,
    ratio(values ? values.f1 : macroF1),
    count(unparsed),
  ]);
  return table('By field', ['Field', 'Accuracy', '95% interval', 'F1', 'Unparsed'], 'lr', rows);
}
