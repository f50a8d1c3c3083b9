import { groupBy } from '../counting';
import type { Dataset, Row } from '../data/dataset';
import { memory } from '../data/remembered';
import { whereIn } from '../data/table';
import { textKeyOf } from '../data/text';
import { inputError, wholeLine } from '../diagnostics';
import { quote } from '../names';
import type { Votes } from './votes';

// A file with a row for each rater, in which `data.item` says which rows are about the same thing.

const items = memory();

/** Each item's rows, in the file's order. Without `data.item`, undefined. */
export function rowsByItem({ rows, itemColumn, columns, file }: Dataset): Map<string, Row[]> | undefined {
  if (itemColumn === undefined) return undefined;
  return items(rows, itemColumn, () => {
    const byItem = groupBy(rows, ({ cells }) => cells[itemColumn]!.trim());
    const [blank] = byItem.get('') ?? [];
    if (!blank) return byItem;
    throw inputError(
      wholeLine(file, blank.line),
      `The column ${quote(columns[itemColumn]!)}, which data.item names, is blank in this row. Fill it in, or remove the row.`,
    );
  });
}

/** The rows that count, which for an item is its first, and all the votes that each has. */
export function votingRows(dataset: Dataset, votesOf: Votes): { rows: Row[]; votesOf: Votes } {
  const byItem = rowsByItem(dataset);
  if (!byItem) return { rows: dataset.rows, votesOf };
  return {
    // An item is drawn by its name, so it does not matter which rater comes first.
    rows: [...byItem].map(([item, [first]]) => ({ ...first!, drawKey: item })),
    votesOf: ({ cells }) => byItem.get(cells[dataset.itemColumn!]!.trim())?.flatMap(votesOf) ?? [],
  };
}

/** Throws if an item's rows differ in one of these columns, of which only the first row's cell would be used. */
export function requireOneValue(dataset: Dataset, columns: number[]): void {
  for (const [item, [first, ...others]] of rowsByItem(dataset) ?? [])
    for (const column of columns) {
      const other = others.find(
        (row) => textKeyOf({ cells: row.cells }, [column]) !== textKeyOf({ cells: first!.cells }, [column]),
      );
      if (other)
        throw inputError(
          wholeLine(dataset.file, other.line),
          `This row and the one on ${whereIn(dataset.file, first!.line)} are both the item ${quote(item)}, but differ in the column ${quote(dataset.columns[column]!)}. Make them the same, or name another column in data.item.`,
        );
    }
}
