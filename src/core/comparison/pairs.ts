import { joinedGroups } from '../parts/groups';
import type { RowOutcome, RunOutcomes } from '../runs/outcome';
import { taskOf } from '../runs/run';
import { sameRows } from '../runs/sameRows';
import { changeOf } from '../tasks/labelChanges';
import { predictionOf } from '../tasks/single/confusion';
import type { JudgedTwice } from '../tasks/task';

/** A row that both runs have, judged by the newer run's gold. */
export type Pair<V extends RowOutcome = RowOutcome> = JudgedTwice<V>;

export function pairsOf<V extends RowOutcome>(
  first: RunOutcomes<V>,
  second: RunOutcomes<V>,
  isSecondNewer: boolean,
): Pair<V>[] {
  const task = taskOf(second.header);
  const shared = sameRows(first.identities, second.identities).flatMap((place, row) => {
    const before = first.outcomes[place];
    return before ? { before, after: second.outcomes[row]! } : [];
  });
  const groups = joinedGroups(
    shared.map(({ before }) => before.group),
    shared.map(({ after }) => after.group),
  );
  return shared.map(({ before, after }, i) => {
    const { gold } = isSecondNewer ? after : before;
    const change = changeOf(task.isRight(gold, before.predicted), task.isRight(gold, after.predicted));
    return { first: before, second: after, gold, group: groups[i]!, change };
  });
}

export function isDisagreement({ first, second }: Pair): boolean {
  return predictionOf(first) !== predictionOf(second);
}

/** A few rows that two runs happen to have in common say nothing about either. */
export function sharesEnoughRows(shared: number, ...sizes: [number, number]): boolean {
  return shared >= Math.max(2, Math.min(10, Math.max(...sizes) / 2), Math.min(30, Math.min(...sizes) / 4));
}
