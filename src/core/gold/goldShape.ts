import { sum } from 'd3-array';
import type { Dataset, Row } from '../data/dataset';
import { savedForm } from '../data/labels';
import { listIn, valuesIn, type ListItem } from '../data/lists';
import { needsDataSetting } from '../data/neededSetting';
import { inputError, wholeLine, type DiagnosticDetail } from '../diagnostics';
import { quote, quoteAll } from '../names';
import { whyNoVotes } from './goldVectors';
import { groupByGold } from './votes';

// A list of gold values is read as the votes of several raters. These lists are something else, and a vote on them
// would give a figure that means nothing.

interface Lists {
  first: Row;
  rows: number;
  /** For each gold column. */
  items: ListItem[][];
}

export function refuseOtherLists(...given: Parameters<typeof otherListIn>): void {
  const fault = otherListIn(...given);
  if (fault) throw inputError(wholeLine(given[0].file, fault.first.line), fault.message, fault.detail);
}

/** `isValue` tells a cell that only looks like a list. */
export function otherListIn(
  dataset: Dataset,
  isValue: (cell: string) => boolean,
  relabelled: (value: string) => string,
): Fault {
  const all = groupByGold(dataset).groups.map(({ first, rows }): Lists => {
    const cells = dataset.gold.map((column) => first.cells[column]!);
    return {
      first,
      rows,
      items: cells.map((cell) => (isValue(cell) ? undefined : listIn(cell)) ?? (cell.trim() ? [cell] : [])),
    };
  });
  return objectsIn(all, dataset, isValue) ?? nestedIn(dataset) ?? vectorsIn(all) ?? tagsIn(all, relabelled);
}

type Fault = { first: Row; message: string; detail?: DiagnosticDetail } | undefined;

const remedy = 'Otherwise, put the label in a column of its own, and name it in data.label.';
const detail = needsDataSetting('label');
const asMultiple = 'If a row can have several labels, set task: multiple.';

export const needsMultiple: DiagnosticDetail = {
  code: 'unsettled',
  choices: [{ title: 'Allow several labels a row', setting: ['task'], value: 'multiple' }],
};

const objectStart = /^\s*\{\s*(?:"[^"]*"|'[^']*'|\w+)\s*:/;

function objectsIn(all: Lists[], { table, gold }: Dataset, isValue: (cell: string) => boolean): Fault {
  const isObject = (value: string) => objectStart.test(value) && !isValue(value);
  const found = all.find(({ items }) => valuesIn(items).some(isObject));
  if (!found) return undefined;
  const isList = gold.some((column) => /^\s*\[/.test(found.first.cells[column]!));
  const inner = [...(table.derived ?? [])].flatMap(([column, source]) =>
    gold.includes(source) ? table.columns[column]! : [],
  );
  const advice = inner.length
    ? `Set data.label to one of ${quoteAll(inner)}.`
    : 'Put the label in a field of its own, and name it in data.label.';
  return {
    first: found.first,
    message: `This row's gold is ${isList ? 'a list of objects, and not of labels' : 'an object, and not a label'}. ${advice}`,
    detail,
  };
}

/** In JSON, an object's fields are columns of their own, so its row would pass for one without gold. */
function nestedIn({ table, rows, gold }: Dataset): Fault {
  for (const column of gold) {
    const fields = table.objectFields?.get(column) ?? [];
    const filledIn = ({ cells }: Row) => fields.find((field) => cells[field]);
    const first = fields.length
      ? rows.find((row) => !row.cells[column] && filledIn(row) !== undefined)
      : undefined;
    if (!first) continue;
    const field = filledIn(first)!;
    const name = quote(table.columns[field]!);
    if (valuesIn(listIn(first.cells[field]!) ?? []).length > 1)
      return {
        first,
        message: `This row has multiple labels, in ${name}. Name that column in data.label, and set task: multiple.`,
        detail,
      };
    const message = `This row's gold is an object, with the field ${name}, and not a label. Write the label alone, as other rows do.`;
    return { first, message };
  }
  return undefined;
}

function vectorsIn(all: Lists[]): Fault {
  const vectors = all
    .map((group) => ({ ...group, values: valuesIn(group.items) }))
    .filter(({ values }) => values.length > 0);
  const cause = whyNoVotes(
    vectors,
    all.some(({ items }) => items.length > 1),
  );
  if (cause === undefined) return undefined;
  const { first } = vectors[0]!;
  return cause.hasSeveral
    ? { first, message: `${cause.text} ${asMultiple}`, detail: needsMultiple }
    : { first, message: `${cause.text} ${remedy}`, detail };
}

const leastShareOfRaters = 0.05;

/** Raters sometimes agree or abstain. A list of tags repeats one only by accident. */
function tagsIn(all: Lists[], relabelled: (value: string) => string): Fault {
  const labelsIn = (items: ListItem[]) => valuesIn(items).map(relabelled).map(savedForm).filter(Boolean);
  const distinct = (items: ListItem[]) => new Set(labelsIn(items)).size;
  const showsRaters = (own: ListItem[]) =>
    own.some((item) => typeof item !== 'string') ||
    new Set(valuesIn(own).map(savedForm)).size < own.length ||
    // Raters' grades agree once `relabel` has merged them.
    (valuesIn(own).every((value) => /^-?[\d.]+$/.test(value)) && distinct(own) < labelsIn(own).length);
  const lists = all.flatMap(({ items, ...group }) => items.map((own) => ({ ...group, own })));
  const rowsOf = (some: typeof lists) => sum(some, ({ rows }) => rows);
  const several = lists.filter(({ own }) => own.length > 1);
  const areRaters =
    rowsOf(several.filter(({ own }) => showsRaters(own))) >= leastShareOfRaters * rowsOf(several);
  const byOneRater = lists.find(({ own }) => own.some((item) => Array.isArray(item) && distinct(item) > 1));
  const found = byOneRater ?? (areRaters ? undefined : several.find(({ own }) => distinct(own) > 1));
  if (!found) return undefined;
  const tags = valuesIn(
    found.own.find((item): item is ListItem[] => Array.isArray(item) && distinct(item) > 1) ?? found.own,
  );
  const raters = byOneRater
    ? ''
    : ' If these are the votes of raters, give each rater a column, and list those in data.label.';
  return {
    first: found.first,
    message: `The rows have multiple labels, such as ${tags.slice(0, 2).map(quote).join(' and ')} here. ${asMultiple}${raters}`,
    detail: needsMultiple,
  };
}
