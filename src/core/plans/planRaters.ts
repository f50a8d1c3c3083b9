import type { Row } from '../data/dataset';
import { ranked } from '../data/order';
import { copiesAmong } from '../data/text';
import { ratingsIn, type Rating } from '../gold/raters';
import { groupByGold } from '../gold/votes';
import { copiedColumns, groupsOf, inGroupsOf } from '../parts/groups';
import { rowsInPart } from '../parts/split';
import { predictorOf } from '../predictors/kinds/predictorFor';
import type { Vote } from '../runs/further';
import { taskFor } from '../tasks/kinds/taskFor';
import type { GoldReader } from '../tasks/task';
import type { Bound } from './bind';
import type { Plan } from './plan';

const oneRater = { columns: false, isListOfVotes: () => false };

/** Where gold is a vote: each row's votes, and the tied rows, which the model must answer too. */
export function withRaters(plan: Plan, bound: Bound): Plan {
  const { data } = bound;
  const { dataset } = data;
  const reader = taskFor(bound.prompt).goldReader(dataset, data.votesOf);
  const ratingsOf = ratingsIn(data, reader.raterForms ?? oneRater);
  const hasOne = ({ first }: { first: Row }) => ratingsOf(first).length < 2;
  if (dataset.itemColumn === undefined && (!reader.raterForms || groupByGold(dataset).groups.every(hasOne)))
    return plan;

  const tied = tiedRowsOf(plan, bound);
  const places = new Map<string, number>();
  const [votes, voteOf] = [new Map<number, Vote[]>(), voteReader(reader)];
  let areByPosition = false;
  for (const row of [...plan.rows, ...tied].sort((a, b) => a.index - b.index)) {
    const own = voteOf(ratingsOf(row)).map(({ rating: { name, place }, answer, others }): Vote => {
      areByPosition ||= name === undefined;
      const rater = name ?? `rater ${place + 1}`;
      return [places.get(rater) ?? places.set(rater, places.size).get(rater)!, answer, others];
    });
    if (own.length) votes.set(row.index, own);
  }
  if (votes.size === 0) return plan;
  return {
    ...plan,
    header: { ...plan.header, raters: { names: [...places.keys()], areByPosition } },
    ratings: { votes, tied: besideTheirGroups(tied, plan, bound) },
  };
}

/** Gives each rater's answer beside the others' vote, and nothing for a row with fewer than two. */
function voteReader(reader: GoldReader) {
  const known = new Map<string, string | null>();
  return (ratings: Rating[]) => {
    const given = ratings.flatMap((rating) => {
      const answer = reader.goldOf([rating.row]);
      return answer === undefined ? [] : { rating, answer };
    });
    return (given.length > 1 ? given : []).map((own) => {
      const others = given.filter((one) => one !== own);
      const key = JSON.stringify(others.map(({ answer }) => answer).sort());
      if (!known.has(key)) known.set(key, reader.goldOf(others.map(({ rating }) => rating.row)) ?? null);
      return { ...own, others: known.get(key) ?? null };
    });
  };
}

/** Those of the evaluated part that nothing was fitted on. Under a limit, the same share of them as of the other rows. */
function tiedRowsOf(plan: Plan, { data, prepared, prompt, pool, lessons }: Bound): Row[] {
  const { dataset, settings } = data;
  const rows = settings.split
    ? rowsInPart(dataset, prepared.tied, settings.split, prepared.split!)
    : prepared.tied;
  const tied = { rows, textColumns: prompt.textColumns, groupColumn: dataset.groupColumn };
  const isOtherFile = plan.header.ownData !== undefined;
  const learned = [
    (isOtherFile || !lessons?.areEvaluated) && lessons,
    predictorOf(plan.model).learns && pool,
  ].flatMap((some) => some || []);
  const seen = new Set(
    learned.flatMap((some) => [
      ...copiesAmong(tied, some),
      ...(some.layout.file === dataset.file
        ? inGroupsOf(tied, { ...some, groupColumn: dataset.groupColumn })
        : []),
    ]),
  );
  const fair = ranked(rows, 'order').filter((row) => !seen.has(row));
  return fair.slice(0, Math.round((fair.length * plan.rows.length) / prepared.evaluated.length));
}

/** A tied row is in one unit with the evaluated rows of its group, and is judged by the readout that did not see them. */
function besideTheirGroups(
  tied: Row[],
  plan: Plan,
  { data, prompt }: Bound,
): NonNullable<Plan['ratings']>['tied'] {
  const isKnownText = data.dataset.text !== undefined || prompt.bindings.columnsRead.length > 0;
  const textColumns = copiedColumns(plan.rows, plan.header, isKnownText);
  const firsts = groupsOf([...plan.rows, ...tied], { ...data.dataset, textColumns });
  const mates = new Map(plan.rows.map(({ index }) => [firsts.get(index), index]));
  return tied.map((row) => {
    const first = firsts.get(row.index);
    const mate = first === undefined ? undefined : mates.get(first);
    return { ...row, inFoldOf: mate, group: mate === undefined ? first : (plan.groups.get(mate) ?? mate) };
  });
}
