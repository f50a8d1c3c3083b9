import { tally } from '../../counting';
import type { Dataset, Row } from '../../data/dataset';
import { labelMatcher, type Label } from '../../data/labels';
import { memory } from '../../data/remembered';
import { unlessBroken } from '../../diagnostics';
import { rowsByItem, votingRows } from '../../gold/items';
import { collectGold, refuseStrays, type Strays } from '../../gold/majority';
import { setFormOf } from '../../gold/sets';
import { groupByGold } from '../../gold/votes';
import type { GoldReader, Task } from '../task';
import { setIn, setText } from '../values';

/** Each label has a vote of its own. Where one is tied, the row has two winners: with it, and without. */
function winnersAmong(sets: string[][]): string[] {
  const votes = [...tally(sets.flatMap((set) => [...new Set(set)]))];
  const having = (least: number) =>
    setText(votes.flatMap(([name, amount]) => (2 * amount >= least ? name : [])));
  return sets.length ? [...new Set([having(sets.length + 1), having(sets.length)])] : [];
}

const golds = memory();

export function goldSetsOf(dataset: Dataset, labels: Label[]): ReturnType<Task['goldOf']> {
  const { rows, gold, itemColumn, relabel, separator } = dataset;
  return golds(rows, [gold, itemColumn, relabel, separator, labels], () => {
    const [form, match] = [setFormOf(dataset, labels), labelMatcher(labels)];
    const { groups, kinds } = groupByGold(dataset);
    const strays: Strays = new Map();
    const sets = groups.map(({ first, rows: amount }) =>
      form.setsOf(first).map((set) =>
        set.map((value) => {
          const { line = first.line, rows: before = 0 } = strays.get(value) ?? {};
          if (match(value) === undefined) strays.set(value, { line, rows: before + amount });
          return match(value)!;
        }),
      ),
    );
    if (strays.size) refuseStrays(dataset, strays, labels);
    const setsOf = new Map(rows.map(({ index }, i) => [index, sets[kinds[i]!]!]));
    const items = rowsByItem(dataset);
    const ratersOf = (row: Row) => items?.get(row.cells[itemColumn!]!.trim()) ?? [row];
    const voting = votingRows(dataset, () => []).rows;
    return {
      ...collectGold(dataset, voting, (row) =>
        winnersAmong(ratersOf(row).flatMap(({ index }) => setsOf.get(index)!)),
      ),
      reading: form.reading,
    };
  });
}

export function setReaderOf(dataset: Dataset, labels: Label[]): GoldReader {
  const [form, match] = [setFormOf(dataset, labels), labelMatcher(labels)];
  return {
    goldOf(raters) {
      const sets =
        unlessBroken(() => raters.flatMap((row) => form.setsOf(row)))?.map((set) => set.map(match)) ?? [];
      const [winner, tied] = sets.flat().includes(undefined) ? [] : winnersAmong(sets as string[][]);
      return tied === undefined ? winner : undefined;
    },
    raterForms: { columns: false, isListOfVotes: (items) => items.some(Array.isArray) },
    cellsFor: (gold) => form.cellsFor(labels.flatMap(({ name }) => (setIn(gold).includes(name) ? name : []))),
  };
}
