import { mean } from 'd3-array';
import { groupBy } from '../counting';
import type { Vote } from '../runs/further';
import { readerFor } from '../runs/judge';
import { taskOf, type Run, type RunHeader } from '../runs/run';
import type { Summary } from '../runs/summary';
import { intervalOf } from '../statistics/interval';
import { holm, significance } from '../statistics/paired';
import { pairedTest } from '../statistics/pairedTest';
import { shareOfRight, valueOn } from '../statistics/statistic';
import { taskFor } from '../tasks/kinds/taskFor';
import { groupsIn } from '../tasks/measure';
import { hasOneLabel, shapeOf } from '../tasks/task';

// The model beside each rater. A row that is unparsed, failed or deferred agrees with nobody.

/** How often a rater, and the model, match the vote of the other raters, on the same rows. */
export interface RaterLine {
  name: string;
  rows: number;
  rater: number;
  model: number;
  /** The model's share less the rater's. */
  difference: number;
  interval: [number, number];
  pValue: number;
  /** Of the model. For a single rater, it allows for how many were compared. */
  verdict: 'better' | 'worse' | 'no clear difference';
}

interface PairAgreement {
  first: string;
  second: string;
  rows: number;
  agreement: number;
  /** Cohen's, which needs one label a row. For grades, `weightedKappa` is there too. */
  kappa: number | null;
  interval: [number, number] | null;
  weightedKappa?: number | null;
}

export interface RatersReport {
  areByPosition: boolean;
  /** How many of the rows have tied raters, and so count in no other figure. */
  tiedRows: number;
  /** With three raters or more. `overall` takes all their votes together. */
  lines: RaterLine[];
  overall?: RaterLine;
  /** With two: they, and then the model with each. */
  pairs: PairAgreement[];
}

interface Rated {
  votes: Vote[];
  predicted: string | null;
  group: number;
}

/** Undefined unless gold is a vote. A run that has not finished lacks its tied rows, which are the hardest. */
export function ratersOf(
  { header, ending, further = [] }: Run,
  { judged, fitted }: Pick<Summary, 'judged' | 'fitted'>,
): RatersReport | undefined {
  if (!header.raters || ending?.status !== 'finished') return undefined;
  const [task, read] = [taskOf(header), readerFor(header)];
  const tied = further.flatMap((one) =>
    one.of === 'tied'
      ? {
          votes: one.votes,
          predicted: task.decide(read(one.answer), fitted ?? {}).predicted,
          group: one.group ?? one.index,
        }
      : [],
  );
  const rows: Rated[] = [
    ...judged.flatMap(({ row: { votes }, predicted, group }) => (votes ? { votes, predicted, group } : [])),
    ...tied,
  ];
  const { names, areByPosition } = header.raters;
  const common = { areByPosition, tiedRows: tied.length };
  if (names.length === 2) return { ...common, lines: [], pairs: pairsAmong(header, rows) };

  const collator = new Intl.Collator('en', { numeric: true });
  const matches = rows.flatMap(({ votes, predicted, group }) =>
    votes.flatMap(([rater, own, others]) =>
      others === null
        ? []
        : { rater, group, byRater: task.isRight(others, own), byModel: task.isRight(others, predicted) },
    ),
  );
  const lines = [...groupBy(matches, ({ rater }) => rater)]
    .sort(([a], [b]) => collator.compare(names[a]!, names[b]!))
    .map(([rater, own]) => lineOf(names[rater]!, own));
  const adjusted = holm(lines.map(({ pValue }) => pValue));
  return {
    ...common,
    lines: lines.map((line, i) => ({ ...line, verdict: verdictOf(line.difference, adjusted[i]!) })),
    overall: matches.length ? lineOf('all raters', matches) : undefined,
    pairs: [],
  };
}

const verdictOf = (difference: number, pValue: number): RaterLine['verdict'] =>
  pValue >= significance ? 'no clear difference' : difference > 0 ? 'better' : 'worse';

/** The votes on one row, or on one group, are a unit. */
function lineOf(name: string, matches: { group: number; byRater: boolean; byModel: boolean }[]): RaterLine {
  const rater = matches.map(({ byRater }) => shareOfRight.termsOf(byRater));
  const model = matches.map(({ byModel }) => shareOfRight.termsOf(byModel));
  const test = pairedTest(shareOfRight, rater, model, groupsIn(matches))!;
  return {
    name,
    rows: matches.length,
    rater: valueOn(shareOfRight, rater)!,
    model: valueOn(shareOfRight, model)!,
    ...test,
    verdict: verdictOf(test.difference, test.pValue),
  };
}

function pairsAmong(header: RunHeader, rows: Rated[]): PairAgreement[] {
  const sides = [0, 1].map((rater) => ({
    name: header.raters!.names[rater]!,
    answers: rows.map(({ votes }) => votes.find(([who]) => who === rater)![1]),
  }));
  const [first, second] = sides as [(typeof sides)[0], (typeof sides)[0]];
  const model = { name: 'the model', answers: rows.map(({ predicted }) => predicted) };
  const task = taskOf(header);
  return (
    [
      [second, first],
      [model, first],
      [model, second],
    ] as const
  ).map(([judge, reference], i) => {
    const figure = (metric: 'kappa' | 'weightedKappa') => {
      const own = taskFor({ ...shapeOf(header), metric }).metric();
      const terms = reference.answers.map((gold, row) =>
        own.termsOf(gold, { predicted: judge.answers[row] ?? null, outcome: 'wrong' }),
      );
      return {
        value: valueOn(own.statistic, terms),
        interval: intervalOf(own.statistic, terms, groupsIn(rows)),
      };
    };
    const kappa = hasOneLabel(header) ? figure('kappa') : undefined;
    return {
      ...(i === 0
        ? { first: reference.name, second: judge.name }
        : { first: judge.name, second: reference.name }),
      rows: rows.length,
      agreement:
        mean(reference.answers, (gold, row) => Number(task.isRight(gold, judge.answers[row] ?? null))) ?? 0,
      kappa: kappa?.value ?? null,
      interval: kappa?.interval ?? null,
      ...(header.task === 'graded' && { weightedKappa: figure('weightedKappa').value }),
    };
  });
}
