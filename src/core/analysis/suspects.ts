import type { JudgedRow } from '../runs/judge';
import type { RunOutcomes } from '../runs/outcome';
import type { RunHeader, RunSummary } from '../runs/run';
import { sameRows } from '../runs/sameRows';
import { taskKey } from '../tasks/kinds/taskFor';
import type { Judgement } from '../tasks/task';

// Rows whose gold label is worth a second look.

const suspectConfidence = 0.9;
const leastAgreeing = 3;
const mostOtherRuns = 5;
/** How often a model must agree with gold before its word counts against a row's. */
const leastPrecision = 0.8;
const leastRecall = 0.5;
const leastRight = 4;
/** Two models that differ on fewer rows than this are one opinion. */
const leastDisagreement = 0.02;

/** The latest finished run of each other model on the same file. The newest come first in `runs`. */
export function otherOpinions<R extends RunSummary>(header: RunHeader, runs: readonly R[]): R[] {
  // A model makes much the same mistakes with any prompt.
  const seen = new Set([header.model.name]);
  return runs
    .filter(
      ({ header: other, ending }) =>
        ending?.status === 'finished' &&
        !other.subset &&
        taskKey(other) === taskKey(header) &&
        other.settings.data.file === header.settings.data.file,
    )
    .filter(({ header: { model } }) => !seen.has(model.name) && seen.add(model.name))
    .slice(0, mostOtherRuns);
}

type Counts = Map<string, number>;

/** A model's label for each of the run's rows. Undefined where it gave none, or did not have the row. */
type Opinion = (string | undefined)[];

const labelOf = ({ predicted, isUnread }: Judgement) => (isUnread ? undefined : (predicted ?? undefined));

/** By the ids of the run's rows, what each of the other runs said. */
export function opinionsOn(run: RunOutcomes, others: readonly RunOutcomes[]): Map<string, string>[] {
  return others.map(({ outcomes, identities }) => {
    const labels = new Map<string, string>();
    sameRows(run.identities, identities).forEach((place, row) => {
      const label = labelOf(outcomes[row]!);
      if (place >= 0 && label !== undefined) labels.set(run.outcomes[place]!.id, label);
    });
    return labels;
  });
}

/**
 * Whether a model that says `predicted` where gold is `gold` is to be listened to. It must be right on most of the
 * rows that it gives that label, among the `counted` ones, and must find most rows of the gold label.
 */
function trustIn(
  opinion: Opinion,
  judged: readonly JudgedRow[],
  counted: (row: JudgedRow) => boolean = () => true,
) {
  const [support, found, given, confirmed] = [new Map(), new Map(), new Map(), new Map()] as [
    Counts,
    Counts,
    Counts,
    Counts,
  ];
  const add = (counts: Counts, label: string) => counts.set(label, (counts.get(label) ?? 0) + 1);
  judged.forEach((row, i) => {
    const label = opinion[i];
    if (label === undefined) return;
    const isRight = label === row.gold;
    add(support, row.gold);
    if (isRight) add(found, label);
    if (!counted(row)) return;
    add(given, label);
    if (isRight) add(confirmed, label);
  });
  return (gold: string, predicted: string) =>
    (confirmed.get(predicted) ?? 0) >= Math.max(leastRight, leastPrecision * (given.get(predicted) ?? 0)) &&
    (found.get(gold) ?? 0) >= leastRecall * (support.get(gold) ?? Infinity);
}

function differ(a: Opinion, b: Opinion): boolean {
  const shared = [...a.keys()].filter((i) => a[i] !== undefined && b[i] !== undefined);
  return shared.filter((i) => a[i] !== b[i]).length >= Math.max(1, leastDisagreement * shared.length);
}

/** The suspect rows by id, each with how many models go against its gold, if that is why. */
export function suspectsIn(
  judged: readonly JudgedRow[],
  others: readonly Map<string, string>[],
): Map<string, number | undefined> {
  const own = judged.map(labelOf);
  const opinions = [own];
  for (const labels of others) {
    const opinion = judged.map(({ id }) => labels.get(id));
    if (opinions.every((earlier) => differ(earlier, opinion))) opinions.push(opinion);
  }
  const isSure = ({ confidence }: JudgedRow) => (confidence ?? 0) > suspectConfidence;
  const trustsConfidence = trustIn(own, judged, isSure);
  const voters =
    opinions.length < leastAgreeing
      ? []
      : opinions.map((opinion) => ({ opinion, trusts: trustIn(opinion, judged) }));

  const suspects = new Map<string, number | undefined>();
  for (let i = 0; i < judged.length; i++) {
    const row = judged[i]!;
    const { id, gold } = row;
    const predicted = own[i];
    if (predicted === undefined || row.outcome === 'right') continue;
    const votes = voters.flatMap(({ opinion, trusts }) =>
      trusts(gold, predicted) ? (opinion[i] ?? []) : [],
    );
    if (votes.length >= leastAgreeing && votes.every((vote) => vote === predicted))
      suspects.set(id, votes.length);
    else if (isSure(row) && trustsConfidence(gold, predicted)) suspects.set(id, undefined);
  }
  return suspects;
}
