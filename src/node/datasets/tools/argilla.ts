import { fieldOf, itemsOf, listOf, textOf, type ObjectValue, type Value } from '../jsonValues';
import type { DerivedField, RowTool } from './rowTool';

const isResponse = (item: Value) =>
  fieldOf(item, 'value') !== undefined && fieldOf(item, 'user_id') !== undefined;

function questionsIn({ keys, items }: ObjectValue, prefix: string): DerivedField[] {
  return items.flatMap((item, i) => {
    const responses = itemsOf(item);
    if (responses.length === 0 || !responses.every(isResponse)) return [];
    const [name, source] = [`${keys[i]!}.responses`, prefix + keys[i]!];
    const all = (key: string) => listOf(responses.map((one) => fieldOf(one, key) ?? { kind: 'null' }));
    const field = (column: string, key: string) => ({
      name: column,
      otherName: `${source}.${key}`,
      value: all(key),
      source,
    });
    const hasStatus = responses.some((one) => textOf(fieldOf(one, 'status')));
    return [
      { ...field(name, 'value'), role: 'gold' },
      ...(hasStatus ? [field(`${name}.status`, 'status')] : []),
    ];
  });
}

/** Responses that are objects get the columns of Argilla's flat export: `NAME.responses` and `NAME.responses.status`. */
export const argilla: RowTool = {
  reading: "Argilla's responses",
  isContent: (column) =>
    !/^(id|_server_id|external_id|status)$|^(suggestions|metadata|vectors)\b/.test(column),
  derive(row) {
    const nested = fieldOf(row, 'responses');
    const fields = nested?.kind === 'object' ? questionsIn(nested, 'responses.') : questionsIn(row, '');
    return fields.length ? fields : undefined;
  },
};
