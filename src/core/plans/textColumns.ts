import { contentColumns, type Dataset, type Layout } from '../data/dataset';
import { plainText, withoutIdentifiers } from '../data/textColumns';
import { givesGoldAway } from '../gold/guessColumns';
import { findName } from '../names';
import type { BoundPrompt } from '../prompt/boundPrompt';
import { columnFor, type Bindings } from '../prompt/variables';

// Which columns are a row's text, where `data.text` does not say.

/** Those that the template reads. If it reads none, the one that is plainly the text. `predictions` is a column's name. */
export function textColumnsOf(
  data: Dataset,
  inTemplate: number[],
  predictions = '',
): Pick<BoundPrompt, 'textColumns' | 'isTextUnclear'> {
  const { columns, gold, text } = data;
  const { records } = data.table;
  if (text) return { textColumns: text };
  if (inTemplate.length) return { textColumns: withoutIdentifiers(records, columns, inTemplate) };
  const setAside = [findName(columns, predictions), data.splitColumn];
  const others = contentColumns(data).filter((column) => !setAside.includes(column));
  const isGold = (column: number) =>
    gold.length === 1 && givesGoldAway(records, column, ({ cells }) => cells[gold[0]!]!);
  const plain = plainText(
    records,
    columns,
    others.length > 1 ? others.filter((column) => !isGold(column)) : others,
  );
  return plain === undefined
    ? { textColumns: withoutIdentifiers(records, columns, others), isTextUnclear: true }
    : { textColumns: [plain] };
}

/** The pool's columns that match the evaluated rows' text, by name or else by what the template shows of examples. */
export function poolTextColumns(
  data: Layout,
  textColumns: number[],
  pool: Dataset,
  bindings: Bindings,
): number[] {
  if (pool.text) return pool.text;
  const counterparts = textColumns.map((column) => {
    const variables = [...data.inputs].filter(([, input]) => input === column).map(([variable]) => variable);
    return [...variables, data.columns[column]!]
      .map((name) => columnFor(pool, name))
      .find((found) => found >= 0 && !pool.gold.includes(found));
  });
  if (counterparts.length && counterparts.every((column) => column !== undefined)) return counterparts;
  const shown = columnsShown(bindings);
  const columns = contentColumns(pool).filter((column) => shown.length === 0 || shown.includes(column));
  const plain = shown.length === 0 ? plainText(pool.table.records, pool.columns, columns) : undefined;
  return plain === undefined ? withoutIdentifiers(pool.table.records, pool.columns, columns) : [plain];
}

export function columnsShown({ exampleFields }: Bindings): number[] {
  return [...exampleFields.values()].flatMap((field) => (field === 'group' ? [] : field.column));
}
