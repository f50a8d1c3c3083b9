import { greatest } from 'd3-array';
import { byFrequency } from '../counting';
import type { Dataset, Row } from '../data/dataset';
import { labelMatcher, relabeller, type Label } from '../data/labels';
import { listIn, valuesIn, type ListItem } from '../data/lists';
import { inputError, wholeLine } from '../diagnostics';
import { fold, quote, quoteAll } from '../names';
import { bitOf, valuesOfPlaces } from './bits';
import { isRejected, statusColumnOf } from './reviews';
import { groupByGold, isStatedValue, writtenVotesIn } from './votes';

// The ways in which a file writes any number of labels for a row.

export type Cells = [column: number, cell: string][];

interface SetForm {
  /** For each of a row's raters, the values after `relabel`. Empty for a row without gold. */
  setsOf(row: Pick<Row, 'cells' | 'line'>): string[][];
  /** The values that have a place in every row, whether any row has them or not. */
  places?: string[];
  /** How it was understood, where that could be doubted. */
  reading?: string;
  /** Writes these labels as the file would. */
  cellsFor(names: string[]): Cells;
}

export const separators = [',', ';', '|', '#', '\n'];

/** Throws if the form cannot be told. `labels` are empty while they are still to be found. */
export function setFormOf(dataset: Dataset, labels: readonly Label[]): SetForm {
  if (dataset.gold.length !== 1) return columnsForm(dataset, labels);
  const [column] = dataset.gold as [number];
  const isValue = isStatedValue(dataset.relabel, labels);
  const samples = groupByGold(dataset)
    .groups.map(({ first }) => first)
    .filter(({ cells }) => cells[column]!.trim());
  const written = samples.map(({ cells }) => cells[column]!.trim());
  const listOf = (cell: string) => (isValue(cell) ? undefined : listIn(cell));
  const votesOf = writtenVotesIn(dataset, dataset.relabel, labels);
  const valuesOf = (value: string) => votesOf({ cells: Object.assign([], { [column]: value }) });
  const match = labelMatcher(labels);
  const isLabel = (value: string) => valuesOf(value).every((one) => match(one) !== undefined);
  const separator =
    dataset.separator ??
    separatorIn(
      dataset,
      samples.filter(({ cells }) => !listOf(cells[column]!) && !isValue(cells[column]!)),
      isLabel,
    );

  const status = statusColumnOf(dataset.table, column);
  const ratersIn = ({ cells }: Pick<Row, 'cells'>): string[][] => {
    const cell = cells[column]!.trim();
    const items = listOf(cell);
    if (!items && fold(cell) === 'none' && !isValue(cell) && match(cell) === undefined) return [[]];
    if (!items) return cell ? [isValue(cell) ? [cell] : partsOf(cell, separator)] : [];
    if (!items.some(Array.isArray)) return [valuesIn(items)];
    const states = listIn(cells[status] ?? '') ?? [];
    const isKept = (item: ListItem, i: number) =>
      item !== null && !isRejected(valuesIn([states[i] ?? '']).join());
    return items.filter(isKept).map((item) => valuesIn([item]));
  };
  // In a file of cells such as "a;b", only a row with no labels needs a list.
  const isList = written.every(listOf) || written.some((cell) => listOf(cell)?.length);
  const hasQuotes = written.some((cell) => /["']/.test(cell));
  const join = (values: string[]) => {
    if (values.length && !isList) return values.join(separator ?? ',');
    const isBare = (value: string) => !hasQuotes && /^(?:(?:0|[1-9]\d*)(?:\.0?)?|true|false)$/i.test(value);
    return `[${values.map((value) => (isBare(value) ? value : JSON.stringify(value))).join(',')}]`;
  };

  const all = samples.flatMap((row) => ratersIn(row).map((values) => ({ row, values })));
  const places = placesIn(dataset, all, labels)?.map(relabeller(dataset.relabel));
  const spellings = () => byFrequency(all.flatMap(({ values }) => values));
  const bitText = (bit: boolean) => spellings().find((value) => bitOf(value) === bit) ?? String(Number(bit));
  if (places)
    return {
      places: places.filter(Boolean),
      reading: `gold with a place for each of ${quoteAll(places)}`,
      setsOf: (row) =>
        ratersIn(row).map((values) => places.filter((value, i) => value && bitOf(values[i] ?? ''))),
      cellsFor: (names) => [
        [column, join(places.map((value) => bitText(names.includes(match(value) ?? ''))))],
      ],
    };
  return {
    reading: separator && `gold split at ${quote(separator)}`,
    setsOf: (row) =>
      ratersIn(row).flatMap((values) => {
        const kept = values.flatMap(valuesOf);
        // A cell such as "N/A" that is mapped to nothing is no gold, which is not the same as no labels.
        return kept.length || values.length === 0 || listOf(row.cells[column]!) ? [kept] : [];
      }),
    cellsFor: (names) => [
      [
        column,
        join(
          names.map((name) => spellings().find((value) => match(valuesOf(value)[0] ?? '') === name) ?? name),
        ),
      ],
    ],
  };
}

export function partsOf(cell: string, separator: string | undefined): string[] {
  return (separator === undefined ? [cell] : cell.split(separator))
    .map((part) => part.trim())
    .filter(Boolean);
}

/** The one that the cells use. Among several, only the labels can decide. */
function separatorIn(dataset: Dataset, rows: Row[], isLabel: (value: string) => boolean): string | undefined {
  const cellOf = ({ cells }: Row) => cells[dataset.gold[0]!]!;
  const isSplitBy = (separator: string) => (row: Row) => partsOf(cellOf(row), separator).length > 1;
  const used = separators.filter((separator) => rows.some(isSplitBy(separator)));
  const fitOf = (separator: string) =>
    rows.filter((row) => partsOf(cellOf(row), separator).every(isLabel)).length;
  const best = greatest(used, fitOf);
  const rival = used.find((separator) => separator !== best && fitOf(separator) === fitOf(best!));
  if (rival === undefined) return best;
  throw inputError(
    wholeLine(dataset.file, rows.find(isSplitBy(rival))!.line),
    `The gold cells have both ${quote(best!)} and ${quote(rival)}. Name the one that stands between labels in data.separator.`,
    {
      code: 'unsettled',
      choices: used.map((value) => ({
        title: `Split gold at ${quote(value)}`,
        setting: ['data', 'separator'],
        value,
      })),
    },
  );
}

/** Undefined unless the lists are of zeros and ones. As label numbers, those would be in order and not repeat. */
function placesIn(
  dataset: Dataset,
  lists: { row: Row; values: string[] }[],
  labels: readonly Label[],
): string[] | undefined {
  const areBits = lists.every(({ values }) => values.every((value) => bitOf(value) !== undefined));
  const vector = lists.find(({ values }) => values.length > 1 && values.map(bitOf).join() !== 'false,true');
  if (!areBits || !vector) return undefined;
  const size = vector.values.length;
  const other = lists.find(({ values }) => values.length !== size && values.length > 0);
  if (other && lists.every(({ values }) => new Set(values.map(bitOf)).size === values.length))
    return undefined;
  const places = valuesOfPlaces(size, labels, dataset.relabel);
  if (places && !other) return places;
  throw inputError(
    wholeLine(dataset.file, (other ?? vector).row.line),
    other
      ? `This row's gold has ${other.values.length} zeros and ones, and another's has ${size}. Give every row one for each label.`
      : `The gold has ${size} zeros and ones a row, and there are ${labels.length} labels. List one label for each place under labels, in their order.`,
  );
}

const marks = new Map(Object.entries({ yes: true, no: false, x: true }));
const markOf = (cell: string) => bitOf(cell) ?? marks.get(fold(cell));

/** A column for each label, named after it. */
function columnsForm(dataset: Dataset, labels: readonly Label[]): SetForm {
  const { gold, columns, file, relabel } = dataset;
  const places = gold.map((column) => columns[column]!).map(relabeller(relabel));
  const written = byFrequency(
    groupByGold(dataset).groups.flatMap(({ first }) => gold.map((column) => first.cells[column]!.trim())),
  );
  // In a file with no gold yet, a row with no labels must not come out blank.
  const [yes = '1', no = written.some(markOf) ? '' : '0'] = [true, false].map((mark) =>
    written.find((cell) => markOf(cell) === mark),
  );
  const match = labelMatcher(labels);
  return {
    places: places.filter(Boolean),
    setsOf({ cells, line }) {
      if (gold.every((column) => !cells[column]!.trim())) {
        if (no) return [];
        throw inputError(
          wholeLine(file, line),
          `All of this row's label columns are blank, which could mean no labels or no gold. In each labelled row, put 0 in the blank label cells. A row that stays all blank then has no gold.`,
        );
      }
      // Where no cell says "no", a blank one does.
      const odd = gold.find((column) => markOf(cells[column]!) === undefined && cells[column]!.trim() !== no);
      if (odd === undefined) return [places.filter((value, i) => value && markOf(cells[gold[i]!]!))];
      throw inputError(
        wholeLine(file, line),
        `The column ${quote(columns[odd]!)} has ${cells[odd]!.trim() ? quote(cells[odd]!) : 'no value'} here. With task: multiple, each column of data.label is one label, and holds 0 or 1. Correct the cell, or put all of a row's labels in one column.`,
      );
    },
    cellsFor: (names) =>
      gold.map((column, i) => [column, names.includes(match(places[i]!) ?? '') ? yes : no]),
  };
}
