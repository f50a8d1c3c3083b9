import type { LabelledRow, Row } from '../data/dataset';
import type { Label } from '../data/labels';
import { valueOf, type Fields } from '../template/values';
import type { Bindings, Cell, FieldBindings } from './variables';

// The values that a template's names have for some rows.

export function variablesFor(
  bindings: Bindings,
  labels: Label[],
  rows: Row[],
  examples: LabelledRow[],
): Fields {
  const row = rows[0]!;
  const read = (owner: Row, cell: Cell) => valueOf(cellValue(owner, cell));
  const fieldsOf = (owner: Row, fields: FieldBindings, prefix = ''): Fields => {
    return (name) => {
      const field = fields.get(prefix + name);
      return field === 'group' ? fieldsOf(owner, fields, `${prefix}${name}.`) : field && read(owner, field);
    };
  };
  const exampleFields = (example: LabelledRow): Fields => {
    const expected = expectedOf(labels, example);
    return (name) => (name === 'expected' ? expected : fieldsOf(example, bindings.exampleFields)(name));
  };
  return (name) => {
    const binding = bindings.variables.get(name);
    switch (binding?.kind) {
      case 'column':
        return read(row, binding);
      case 'constant':
        return valueOf(binding.value);
      case 'row':
        return fieldsOf(row, bindings.rowFields, binding.prefix);
      case 'rows':
        return rows.map((one) => fieldsOf(one, bindings.listedFields));
      case 'examples':
        return examples.map(exampleFields);
      case undefined:
        return undefined;
    }
  };
}

/** An example as plain data, with just the fields that the template reads. */
export function exampleData(
  { exampleFields }: Bindings,
  labels: Label[],
  example: LabelledRow,
): Record<string, unknown> {
  const under = (prefix: string): Record<string, unknown> =>
    Object.fromEntries(
      [...exampleFields].flatMap(([name, field]) => {
        const isInner = [...exampleFields].some(
          ([other, kind]) =>
            kind === 'group' && other.length >= prefix.length && name.startsWith(`${other}.`),
        );
        if (!name.startsWith(prefix) || isInner) return [];
        return [
          [name.slice(prefix.length), field === 'group' ? under(`${name}.`) : cellValue(example, field)],
        ];
      }),
    );
  return { ...under(''), expected: expectedOf(labels, example) };
}

function cellValue({ cells }: Row, { column, isList }: Cell): unknown {
  return isList ? JSON.parse(cells[column] || '[]') : cells[column];
}

function expectedOf(labels: Label[], { gold }: LabelledRow): string {
  return labels.find(({ name }) => name === gold)!.answers[0]!;
}
