import { needsDataSetting } from '../../core/data/neededSetting';
import { inputError, wholeLine } from '../../core/diagnostics';
import { count } from '../../core/format';
import { fold } from '../../core/names';
import type { DatasetSettings } from '../../core/settings/datasetSchema';
import { hasGoldName } from './familiarNames';
import { textOf, type ListValue, type Value } from './jsonValues';
import type { NestedRows } from './nested';

/** Adds rows that are lists of cells. The first is a header if it names the gold column. Returns how they were read. */
export function addLists(
  rows: NestedRows,
  lists: Iterable<Value>,
  { file, columns, label, header }: Pick<DatasetSettings, 'file' | 'columns' | 'label' | 'header'>,
): string[] {
  let [keys, hasHeader, line] = [undefined as string[] | undefined, false, 1];
  for (const list of lists) {
    if (list.kind !== 'list')
      throw inputError(
        wholeLine(file, line),
        'The rows are lists, and one here is not. Give all rows one form.',
      );
    line = list.span!.line;
    if (!keys) {
      const own = list.items.map((item) => textOf(item) ?? '');
      const repeatsColumns = columns?.every((name, i) => fold(name) === fold(own[i] ?? ''));
      hasHeader = header !== undefined || (repeatsColumns ?? hasGoldName(own, label));
      keys = columns ?? (hasHeader ? own : undefined);
      if (!keys) throw withoutNames(file, list);
      if (hasHeader) continue;
    }
    if (list.items.length !== keys.length)
      throw inputError(
        wholeLine(file, line),
        `This row has ${count(list.items.length, 'cell')}, but ${columns ? 'data.columns names' : 'the first has'} ${keys.length}. Correct one of them.`,
        columns && needsDataSetting('columns'),
      );
    rows.add({ kind: 'object', keys, items: list.items }, list.span!);
  }
  return [hasHeader ? 'rows as lists, the first a header' : 'rows as lists'];
}

function withoutNames(file: string, first: ListValue) {
  return inputError(
    wholeLine(file, first.span!.line),
    `The rows are lists of ${count(first.items.length, 'cell')}, without names. Name them with data.columns, as in [text, label].`,
    needsDataSetting('columns'),
  );
}
