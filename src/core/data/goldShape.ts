import { commonest } from '../counting';
import { inputError, wholeLine } from '../diagnostics';
import { fold, quote, quoteAll } from '../names';
import type { Dataset, Row } from './dataset';
import { groupByGold } from './gold';
import { savedForm } from './labels';
import { listIn, valuesIn, type ListItem } from './lists';

// A list of gold values is read as the votes of several raters. These lists are something else, and a vote on them
// would give a figure that means nothing.

interface Lists {
  first: Row;
  rows: number;
  /** For each gold column. */
  items: ListItem[][];
}

/** `isValue` tells a cell that only looks like a list. */
export function refuseOtherLists(
  dataset: Dataset,
  isValue: (cell: string) => boolean,
  relabelled: (value: string) => string,
): void {
  const all = groupByGold(dataset).groups.map(({ first, rows }): Lists => {
    const cells = dataset.gold.map((column) => first.cells[column]!);
    return {
      first,
      rows,
      items: cells.map((cell) => (isValue(cell) ? undefined : listIn(cell)) ?? (cell.trim() ? [cell] : [])),
    };
  });
  const fault = objectsIn(all, dataset) ?? vectorsIn(all) ?? tagsIn(all, relabelled);
  if (fault) throw inputError(wholeLine(dataset.file, fault.first.line), fault.message);
}

type Fault = { first: Row; message: string } | undefined;

const remedy =
  'Assay measures one label a row. Put that label in a column of its own, and name it in data.label.';

function objectsIn(all: Lists[], { table, gold }: Dataset): Fault {
  const found = all.find(({ first }) =>
    gold.some((column) => /^\s*\[\s*\{\s*["']/.test(first.cells[column]!)),
  );
  const inner = [...(table.derived ?? [])].flatMap(([column, source]) =>
    gold.includes(source) ? table.columns[column]! : [],
  );
  const advice = inner.length
    ? `Set data.label to one of ${quoteAll(inner)}.`
    : 'Put the label in a field of its own, and name it in data.label.';
  return (
    found && {
      first: found.first,
      message: `This row's gold is a list of objects, and not of labels. ${advice}`,
    }
  );
}

const bits = new Map(Object.entries({ '0': 0, '1': 1, false: 0, true: 1 }));

/** A place for each label, with a 1 where it applies. */
function vectorsIn(all: Lists[]): Fault {
  const vectors = all
    .map(({ items, ...group }) => ({
      ...group,
      bits: valuesIn(items).map((value) => bits.get(fold(value).replace(/\.0*$/, ''))),
    }))
    .filter((vector) => vector.bits.length > 0);
  const size = vectors[0]?.bits.length ?? 0;
  if (size < 2 || vectors.some((vector) => vector.bits.length !== size || vector.bits.includes(undefined)))
    return undefined;
  const { first } = vectors[0]!;
  const shareWith = (test: (ones: number, own: unknown[]) => boolean) => {
    const rowsOf = (some: typeof vectors) => some.reduce((sum, { rows }) => sum + rows, 0);
    return (
      rowsOf(vectors.filter((vector) => test(vector.bits.filter(Boolean).length, vector.bits))) /
      rowsOf(vectors)
    );
  };
  if (shareWith((ones) => ones === 1) === 1)
    return {
      first,
      message: `The gold is one-hot: every row has one 1, and 0 in every other place. ${remedy}`,
    };
  // Raters who each say 1 this often would agree on it in some rows.
  const isMultiHot =
    size > 2 &&
    shareWith((ones) => ones > 0) >= 0.8 &&
    shareWith((ones) => ones === size) === 0 &&
    shareWith((_, own) => !commonest(own).includes(0)) < 0.1;
  return isMultiHot
    ? {
        first,
        message: `The rows have multiple labels, written as in a one-hot list, with a 1 for each. ${remedy}`,
      }
    : undefined;
}

/** Raters sometimes agree or abstain. A list of tags never repeats one. */
function tagsIn(all: Lists[], relabelled: (value: string) => string): Fault {
  const labelsIn = (items: ListItem[]) => valuesIn(items).map(relabelled).map(savedForm).filter(Boolean);
  const distinct = (items: ListItem[]) => new Set(labelsIn(items)).size;
  const showsRaters = (own: ListItem[]) =>
    own.some((item) => typeof item !== 'string') ||
    new Set(valuesIn(own).map(savedForm)).size < own.length ||
    // Raters' grades agree once `relabel` has merged them.
    (valuesIn(own).every((value) => /^-?[\d.]+$/.test(value)) && distinct(own) < labelsIn(own).length);
  const lists = all.flatMap(({ first, items }) => items.map((own) => ({ first, own })));
  const byOneRater = lists.find(({ own }) => own.some((item) => Array.isArray(item) && distinct(item) > 1));
  const found =
    byOneRater ??
    (lists.some(({ own }) => showsRaters(own)) ? undefined : lists.find(({ own }) => distinct(own) > 1));
  if (!found) return undefined;
  const tags = valuesIn(
    found.own.find((item): item is ListItem[] => Array.isArray(item) && distinct(item) > 1) ?? found.own,
  );
  const raters = byOneRater
    ? ''
    : ' If these are the votes of raters, give each rater a column, and list those in data.label.';
  return {
    first: found.first,
    message: `The rows have multiple labels, such as ${tags.slice(0, 2).map(quote).join(' and ')} here. ${remedy}${raters}`,
  };
}
