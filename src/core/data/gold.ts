import { commonest } from '../counting';
import { error, InputError, wholeLine } from '../diagnostics';
import { count } from '../format';
import { quote, suggest } from '../names';
import type { Dataset, LabelledRow, Row } from './dataset';
import { labelMatcher, relabeller, type Label } from './labels';
import { listItems } from './lists';
import { memory } from './remembered';

/** A row's gold values after `relabel`, one for each rater who gave one. */
export type Votes = (row: Pick<Row, 'cells'>) => string[];

/** A cell that is one of the `known` labels is that label, even if it looks like a list. */
export function votesIn(
  { gold }: Pick<Dataset, 'gold'>,
  relabel: Record<string, string> = {},
  known: readonly string[] = [],
): Votes {
  const relabelled = relabeller(relabel);
  const read = (cell: string) =>
    (known.includes(cell) || Object.hasOwn(relabel, cell) ? [cell] : (listIn(cell) ?? [cell]))
      .map(relabelled)
      .filter((value) => value.trim() !== '');
  const readings = new Map<string, string[]>();
  const votesOf = (cell: string) => readings.get(cell) ?? readings.set(cell, read(cell)).get(cell)!;
  return ({ cells }) =>
    gold.length === 1 ? votesOf(cells[gold[0]!]!) : gold.flatMap((column) => votesOf(cells[column]!));
}

function listIn(cell: string): string[] | undefined {
  const inside = /^\[([^]*)\]$/.exec(cell.trim())?.[1];
  return inside === undefined
    ? undefined
    : listItems(inside.replace(/np\.\w+\(([^()]*)\)/g, '$1')).flatMap(({ text }) => text ?? []);
}

export interface Gold {
  labelled: LabelledRow[];
  /** Rows whose raters have no single commonest label. */
  tied: Row[];
  withoutGold: number;
}

/** The labels with the most votes. Undefined if a vote is no label. */
export function winnersOf(
  votes: string[],
  match: (vote: string) => string | undefined,
): string[] | undefined {
  const labels = votes.map(match);
  if (!labels.every((label) => label !== undefined)) return undefined;
  return labels.length === 1 ? labels : commonest(labels);
}

const mostReportedValues = 10;

const [kindsOfGold, labelled] = [memory(), memory()];

/** The rows by their gold cells, which most share. `kinds` has each row's group. */
function groupByGold({ rows, gold }: Pick<Dataset, 'rows' | 'gold'>) {
  return kindsOfGold(rows, gold, () => {
    const groups = new Map<string, { first: Row; rows: number; index: number }>();
    const kinds = rows.map((row) => {
      const key =
        gold.length === 1 ? row.cells[gold[0]!]! : JSON.stringify(gold.map((column) => row.cells[column]));
      const group = groups.get(key) ?? groups.set(key, { first: row, rows: 0, index: groups.size }).get(key)!;
      group.rows++;
      return group.index;
    });
    return { groups: [...groups.values()], kinds };
  });
}

/** Matches each vote to a label, and gives each row the one with the most votes. */
export function labelRows(dataset: Dataset, votesOf: Votes, labels: readonly Label[]): Gold {
  const match = labelMatcher(labels);
  const { groups, kinds } = groupByGold(dataset);
  const strays = new Map<string, { line: number; rows: number }>();
  const outcomes = groups.map(({ first, rows: more }) => {
    const votes = votesOf(first);
    const stray = votes.find((vote) => match(vote) === undefined);
    if (stray === undefined) return winnersOf(votes, match)!;
    const { line, rows } = strays.get(stray) ?? { line: first.line, rows: 0 };
    strays.set(stray, { line, rows: rows + more });
    return [];
  });
  if (strays.size === 0)
    return labelled(dataset.rows, [dataset.gold, outcomes], () => {
      const gold: Gold = { labelled: [], tied: [], withoutGold: 0 };
      dataset.rows.forEach((row, i) => {
        const winners = outcomes[kinds[i]!]!;
        const { id, index, line, cells, textKey } = row;
        if (winners.length === 1) gold.labelled.push({ id, index, line, cells, textKey, gold: winners[0]! });
        else if (winners.length) gold.tied.push(row);
        else gold.withoutGold++;
      });
      return gold;
    });
  const names = labels.map(({ name }) => name);
  throw new InputError(
    [...strays].slice(0, mostReportedValues).map(([cell, { line, rows }]) => {
      const where = rows > 1 ? `, here and in ${count(rows - 1, 'more row')},` : '';
      return error(
        wholeLine(dataset.file, line),
        `The gold value ${quote(cell)}${where} is not a label. ${suggest(cell, names, 'labels')} Correct the cell, add it to labels, or map it with data.relabel.`,
        { kind: 'strayGold', value: cell, labels: names },
      );
    }),
  );
}
