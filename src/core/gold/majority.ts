import { commonest } from '../counting';
import type { Dataset, LabelledRow, Row } from '../data/dataset';
import type { Label } from '../data/labels';
import { meansNoValue } from '../data/noValue';
import { memory } from '../data/remembered';
import { error, InputError, wholeLine } from '../diagnostics';
import { count } from '../format';
import { quote, suggest } from '../names';
import { scalarText } from '../settings/yamlText';
import { votingRows } from './items';
import { bitOf, bitsIn } from './bits';
import { goldMatcher, groupByGold, type Votes } from './votes';

// One label for each row, by the vote of its raters.

export interface Gold {
  labelled: LabelledRow[];
  /** Rows whose raters have no single commonest label. */
  tied: Row[];
  withoutGold: number;
  /** Rows that are a further rater of an item, and so count as a vote in its first row. */
  merged: number;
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
const labelled = memory();

/** Matches each vote to a label, and gives each row the one with the most votes. */
export function labelRows(dataset: Dataset, votesOf: Votes, labels: readonly Label[]): Gold {
  const { groups, kinds } = groupByGold(dataset);
  const match = goldMatcher(dataset, votesOf, labels);
  const strays: Strays = new Map();
  const outcomes = groups.map(({ first, rows: more }) => {
    const votes = votesOf(first);
    const stray = votes.find((vote) => match(vote) === undefined);
    if (stray === undefined) return winnersOf(votes, match)!;
    const { line, rows } = strays.get(stray) ?? { line: first.line, rows: 0 };
    strays.set(stray, { line, rows: rows + more });
    return [];
  });
  if (strays.size) refuseStrays(dataset, strays, labels);
  return labelled(dataset.rows, [dataset.gold, dataset.itemColumn, outcomes], () => {
    const voting = votingRows(dataset, votesOf);
    return collectGold(dataset, voting.rows, (row, i) =>
      dataset.itemColumn === undefined ? outcomes[kinds[i]!]! : winnersOf(voting.votesOf(row), match)!,
    );
  });
}

/** `winnersOf` gives a row's one gold, or none, or several that are tied. `voting` has one row for each item. */
export function collectGold(
  dataset: Dataset,
  voting: Row[],
  winnersOf: (row: Row, place: number) => string[],
): Gold {
  const gold: Gold = { labelled: [], tied: [], withoutGold: 0, merged: dataset.rows.length - voting.length };
  voting.forEach((row, i) => {
    const winners = winnersOf(row, i);
    const { id, drawKey, index, line, cells, textKey, savedHashes } = row;
    if (winners.length === 1)
      gold.labelled.push({ id, drawKey, index, line, cells, textKey, savedHashes, gold: winners[0]! });
    else if (winners.length) gold.tied.push(row);
    else gold.withoutGold++;
  });
  return gold;
}

/** By gold value, where it is first and how many rows have it. */
export type Strays = Map<string, { line: number; rows: number }>;

export function refuseStrays(dataset: Dataset, strays: Strays, labels: readonly Label[]): never {
  const names = labels.map(({ name }) => name);
  const isListAt = (line: number) =>
    dataset.rows.some((row) => row.line === line && bitsIn(row.cells, dataset.gold).length === names.length);
  throw new InputError(
    [...strays].slice(0, mostReportedValues).map(([cell, { line, rows }]) => {
      const where = rows > 1 ? `, here and in ${count(rows - 1, 'more row')},` : '';
      const { advice, meant } = suggest(cell, names, 'labels');
      const remedy = meansNoValue(cell)
        ? `If it means that there is none, set data.relabel: { ${scalarText(cell)}: "" }. If it is one, add it to labels.`
        : `${advice} Correct the cell, add it to labels, or map it with data.relabel.`;
      const ifPlaces =
        bitOf(cell) === undefined || !isListAt(line)
          ? ''
          : ' If gold has a 0 or a 1 for each label, set task: multiple.';
      return error(
        wholeLine(dataset.file, line),
        `The gold value ${quote(cell)}${where} is not a label. ${remedy}${ifPlaces}`,
        { code: 'strayGold', value: cell, labels: names, meant },
      );
    }),
  );
}
