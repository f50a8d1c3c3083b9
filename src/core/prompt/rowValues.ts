import type { LabelledRow, Row } from '../data/dataset';
import { taskFor } from '../tasks/kinds/taskFor';
import type { TaskShape } from '../tasks/task';
import { valueOf, type Fields } from '../template/values';
import type { Bindings, Cell, FieldOwner } from './variables';

// The values that a template's names have for some rows.

export function variablesFor(
  bindings: Bindings,
  shape: TaskShape & { isScored: boolean },
  rows: Row[],
  examples: LabelledRow[],
): Fields {
  const [row, task] = [rows[0]!, taskFor(shape)];
  const read = (owner: Row, cell: Cell) => valueOf(cellValue(owner, cell));
  const fieldsOf = (one: Row, owner: FieldOwner, prefix = ''): Fields => {
    const valueOfField = (name: string) => {
      const field = bindings[`${owner}Fields`].get(prefix + name);
      return field === 'group' ? fieldsOf(one, owner, `${prefix}${name}.`) : field && read(one, field);
    };
    // A nested field that only other rows have is a blank cell in this one.
    const isAbsent = (name: string) => prefix !== '' && valueOfField(name) === '';
    const names = () =>
      (bindings.fieldNames.get(`${owner}:${prefix}`) ?? []).filter((name) => !isAbsent(name));
    return Object.assign(valueOfField, { names });
  };
  const exampleFields = (example: LabelledRow, place: number): Fields => {
    const [expected, own] = [
      (shape.isScored ? task.expectedIfScored?.(example.gold, place) : undefined) ??
        task.expected(example.gold),
      fieldsOf(example, 'example'),
    ];
    return Object.assign((name: string) => (name === 'expected' ? expected : own(name)), {
      names: own.names,
    });
  };
  return (name) => {
    const binding = bindings.variables.get(name);
    switch (binding?.kind) {
      case 'column':
        return read(row, binding);
      case 'constant':
        return valueOf(binding.value);
      case 'row':
        return fieldsOf(row, 'row', binding.prefix);
      case 'rows':
        return rows.map((one) => fieldsOf(one, 'listed'));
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
  shape: TaskShape,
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
  return { ...under(''), expected: taskFor(shape).expected(example.gold) };
}

function cellValue({ cells }: Row, { column, isList }: Cell): unknown {
  return isList ? JSON.parse(cells[column] || '[]') : cells[column];
}
