import { needsDataSetting } from '../../core/data/neededSetting';
import { unpackedName, type KeepsJson, type Table } from '../../core/data/table';
import { unknownSheet, whichSheet } from '../../core/data/whichSheet';
import { inputError, wholeLine } from '../../core/diagnostics';
import { findName, fold, quote, quoteAll } from '../../core/names';
import type { DatasetSettings } from '../../core/settings/datasetSchema';
import { hasGoldName } from './familiarNames';
import { asColumns } from './jsonColumns';
import { addLists } from './jsonGrid';
import { fieldOf, itemsOf, jsonValues, textOf, type ObjectValue, type Value } from './jsonValues';
import { NestedRows } from './nested';

type JsonSettings = Pick<DatasetSettings, 'file' | 'sheet' | 'label' | 'columns' | 'header'> & KeepsJson;

const idNames = ['id', 'key', 'row key'];

const isObject = (value: Value) => value.kind === 'object';

/** JSON and JSON Lines, told apart by what they hold, since either is often saved under the other's name. */
export function readJson(text: string, settings: JsonSettings): Table {
  const { file } = settings;
  const rows = new NestedRows(file, settings.keepsJson);
  // Files that were joined can each bring a byte-order mark.
  const values = jsonValues(file, text.replace(/^\uFEFF/gm, ' '));
  const [first, second] = [values.next(), values.next()];
  if (first.done) return rows.table(['JSON']);
  if (second.done && (first.value.kind === 'list' || !/\.(jsonl|ndjson)$/i.test(unpackedName(file))))
    return rows.table(addDocument(rows, first.value, settings));
  function* lines() {
    for (const some of [[first.value as Value], second.done ? [] : [second.value], values]) yield* some;
  }
  if (first.value.kind === 'list') return rows.table(['JSON Lines', ...addLists(rows, lines(), settings)]);
  for (const value of lines()) addRow(rows, value, file, 1);
  return rows.table(['JSON Lines']);
}

function addRow(rows: NestedRows, value: Value, file: string, line: number): void {
  if (value.kind === 'object') {
    rows.add(value, value.span!);
    return;
  }
  throw inputError(
    wholeLine(file, value.kind === 'list' ? value.span!.line : line),
    'Each row must be an object, as in {"text": "…", "label": "…"}, and one here is not. From pandas, save with orient="records".',
  );
}

/** Returns how it was read. */
function addDocument(rows: NestedRows, document: Value, settings: JsonSettings): string[] {
  const { file, sheet } = settings;
  if (document.kind === 'list') {
    if (document.items[0]?.kind === 'list')
      return ['JSON array', ...addLists(rows, document.items, settings)];
    let line = document.span!.line;
    for (const item of document.items) {
      addRow(rows, item, file, line);
      line = (item as ObjectValue).span!.lastLine;
    }
    return ['JSON array'];
  }
  if (document.kind !== 'object')
    throw inputError(wholeLine(file, 1), 'There are no rows here. Name another file.');

  const { keys, items } = document;
  const [names, data] = [itemsOf(fieldOf(document, 'columns')).map(textOf), fieldOf(document, 'data')];
  if (
    sheet === undefined &&
    names.length &&
    names.every((name) => name !== undefined) &&
    !itemsOf(data).some(isObject) &&
    data
  )
    return [
      'JSON, split into columns and data',
      ...addLists(rows, itemsOf(data), { columns: names, ...settings }),
    ];

  const isRow = (item: Value) =>
    isObject(item) || (item.kind === 'list' && !hasGoldName(keys, settings.label));
  const holders = keys.filter((_, i) => itemsOf(items[i]).some(isRow));
  const columns = sheet === undefined ? asColumns(document, settings) : undefined;
  const key = sheet ?? (columns && holders.length < keys.length ? undefined : holders[0]);
  if (key !== undefined) {
    const index = findName(keys, key);
    if (index < 0) throw unknownSheet(file, 'key', key, keys);
    if (sheet === undefined && holders.length > 1)
      throw inputError(
        wholeLine(file, 1),
        `There are rows under ${quoteAll(holders)}. Choose one with data.sheet.`,
        whichSheet(holders),
      );
    if (!('items' in items[index]!))
      throw inputError(
        wholeLine(file, 1),
        `${quote(key)} holds no rows. Correct data.sheet.`,
        needsDataSetting('sheet'),
      );
    return [
      ...addDocument(rows, items[index], { ...settings, sheet: undefined }),
      `under ${quote(keys[index]!)}`,
    ];
  }

  if (columns) {
    // A row is spread over the file, so it is shown where its first cell's column starts.
    const { line } = columns[0]!.span!;
    const index = columns[0]!.kind === 'object' ? columns[0]!.keys : [];
    // An index of texts names the rows, and so is kept.
    const indexName = index.some((one) => /\D/.test(one))
      ? idNames.find((name) => findName(keys, name) < 0)
      : undefined;
    columns[0]!.items.forEach((_, row) => {
      const cells = columns.map((column) => column.items[row]!);
      const id: Value[] = indexName ? [{ kind: 'string', text: index[row]! }] : [];
      rows.add(
        { kind: 'object', keys: indexName ? [indexName, ...keys] : keys, items: [...id, ...cells] },
        { line, lastLine: line },
      );
    });
    return ['JSON, a column at a time'];
  }
  if (!items.some(isObject)) {
    rows.add(document, document.span!);
    return ['JSON Lines'];
  }
  addKeyed(rows, document, file);
  return ['JSON keyed by id'];
}

/** The keys become a column, unless a field repeats them. Row numbers are a saved index, and get no name. */
function addKeyed(rows: NestedRows, { keys, items, span }: ObjectValue, file: string): void {
  const objects = items.filter(isObject);
  const holdsKeys = (name: string) =>
    objects.every((row, i) => {
      const value = row.items[row.keys.indexOf(name)];
      return value && 'text' in value && value.text === keys[i];
    });
  const taken = new Set(objects.flatMap((row) => row.keys).map(fold));
  const isIndex = keys.every((key, i) => key === String(i));
  const name = (isIndex ? ['', 'key'] : idNames).find((one) => !taken.has(one)) ?? 'key';
  const isRepeated = objects[0]!.keys.some(holdsKeys);
  const lines = new Map<string, number>();
  items.forEach((item, i) => {
    const key = keys[i]!;
    if (item.kind !== 'object')
      throw inputError(
        wholeLine(file, span!.line),
        `The key ${quote(key)} holds no row. Remove it, or name the key of the rows with data.sheet.`,
        needsDataSetting('sheet'),
      );
    const { line } = item.span!;
    if (lines.has(key))
      throw inputError(
        wholeLine(file, line),
        `The key ${quote(key)} repeats the one on line ${lines.get(key)!}. Give each row its own.`,
      );
    lines.set(key, line);
    const keyed = {
      ...item,
      keys: [name, ...item.keys],
      items: [{ kind: 'string', text: key } as const, ...item.items],
    };
    rows.add(isRepeated ? item : keyed, item.span!);
  });
}
