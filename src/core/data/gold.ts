import { commonest } from '../counting';
import { error, InputError, wholeLine } from '../diagnostics';
import { count } from '../format';
import { quote, suggest } from '../names';
import type { Dataset, LabelledRow, Row } from './dataset';
import { labelMatcher, relabeller, type Label } from './labels';
import { listItems } from './lists';

/** A row's gold values after `relabel`, one for each rater who gave one. */
export type Votes = (row: Row) => string[];

/** A cell that is one of the `known` labels is that label, even if it looks like a list. */
export function votesIn(
  { gold }: Dataset,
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

/** Matches each vote to a label, and gives each row the one with the most votes. */
export function labelRows(dataset: Dataset, votesOf: Votes, labels: readonly Label[]): Gold {
  const match = labelMatcher(labels);
  const strays = new Map<string, { line: number; rows: number }>();
  const gold: Gold = { labelled: [], tied: [], withoutGold: 0 };
  for (const row of dataset.rows) {
    const votes = votesOf(row);
    const winners = winnersOf(votes, match);
    if (!winners) {
      const stray = votes.find((vote) => match(vote) === undefined)!;
      const { line, rows } = strays.get(stray) ?? { line: row.line, rows: 0 };
      strays.set(stray, { line, rows: rows + 1 });
      continue;
    }
    const { id, index, line, cells, textKey } = row;
    if (winners.length === 1) gold.labelled.push({ id, index, line, cells, textKey, gold: winners[0]! });
    else if (winners.length) gold.tied.push(row);
    else gold.withoutGold++;
  }
  if (strays.size === 0) return gold;
  const names = labels.map(({ name }) => name);
  throw new InputError(
    [...strays].slice(0, mostReportedValues).map(([cell, { line, rows }]) => {
      const where = rows > 1 ? `, here and in ${count(rows - 1, 'more row')},` : '';
      return error(
        wholeLine(dataset.file, line),
        `The gold value ${quote(cell)}${where} is not a label. ${suggest(cell, names, 'labels')} Correct the cell, add it to labels, or map it with data.relabel.`,
      );
    }),
  );
}
