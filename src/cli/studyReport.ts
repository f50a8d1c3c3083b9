import { spendingOf } from '../core/runs/cost';
import type { RunOutcomes } from '../core/runs/outcome';
import { describeFailure, failuresAmong } from '../core/studies/failures';
import { rank } from '../core/studies/ranking';
import { viewRanking } from '../core/studies/view';
import { rankingTable } from '../report/tables';
import { alignTable } from '../report/columns';
import { variedJson } from './json';

/** `runs` are those of one evaluation of a study. */
export function studyReport(runs: RunOutcomes[]): string {
  const { id, name } = runs[0]!.header.study!;
  const sections = rank(runs)
    .map(viewRanking)
    .flatMap((view) => [
      `${name}, on ${[view.dataset, ...view.common].join(', ')}\n${view.verdict}`,
      alignTable(rankingTable(view)),
      ...(view.cost ? [view.cost] : []),
      ...view.cautions.map((caution) => `Note: ${caution}`),
    ]);
  const failures = failuresAmong(runs).map(describeFailure);
  return [...sections, ...failures, `Study ${id}\nFor each run's figures: assay report ${id}`].join('\n\n');
}

// These fields are public. One that was released keeps its name and meaning.
export function studyJson(runs: RunOutcomes[]) {
  const { id, name } = runs[0]!.header.study!;
  const rankings = rank(runs);
  const ranking = rankings.flatMap(({ dataset, metric, entries }) =>
    entries.map(
      ({
        runs: own,
        prompt,
        vary,
        score,
        accuracy,
        macroF1,
        unparsed,
        costPerThousandRows,
        deferred,
        standing,
        pValue,
        decidedByFailures,
      }) => ({
        data: dataset,
        prompt,
        model: own[0]!.header.model.name,
        vary: variedJson(vary),
        runs: own.map(({ header }) => header.id),
        metric: metric.name,
        metricValue: score,
        accuracy,
        macroF1,
        unparsedShare: unparsed,
        costPerThousandRows,
        deferredShare: deferred?.share ?? 0,
        metricOnAnswered: deferred ? deferred.score : (score?.mean ?? null),
        standing,
        pValue,
        decidedByFailures,
      }),
    ),
  );
  const failures = failuresAmong(runs);
  return {
    id,
    name,
    ranking,
    cost: spendingOf(runs) ?? null,
    failures: failures.flatMap(({ runs: own, reason }) => own.map((run) => ({ ...run, reason }))),
    warnings: [
      ...failures.map(describeFailure),
      ...new Set(rankings.flatMap((one) => viewRanking(one).cautions)),
    ],
  };
}

export type StudyJson = ReturnType<typeof studyJson>;
