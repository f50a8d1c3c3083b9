import { BarChart } from '../../src/charts/BarChart';
import { rankingCharts, sweepChart } from '../../src/charts/charts';
import { LineChart } from '../../src/charts/LineChart';
import { count } from '../../src/core/format';
import { describeStaleness } from '../../src/core/runs/staleness';
import { namesIn } from '../../src/core/studies/failures';
import type { StudyPageState } from '../../src/core/studies/page';
import type { RankingView } from '../../src/core/studies/view';
import { Button } from '../controls';
import { send } from '../host';
import { Problems, Progress } from '../Notices';
import { Matrices } from './Matrices';
import { RankingTable } from './RankingTable';

export function StudyPage({
  state: { title, size, activity, problems, stale, failures, rankings },
}: {
  state: StudyPageState;
}) {
  return (
    <>
      <header>
        <h1>{title}</h1>
        <div class="actions">
          {!activity && rankings.length > 0 && (
            <Button onClick={() => send({ kind: 'export' })}>Export…</Button>
          )}
          <Button onClick={() => send({ kind: activity ? 'cancel' : 'evaluate' })}>
            {activity ? 'Cancel' : 'Evaluate Again'}
          </Button>
        </div>
        {size && <p class="quiet">{size}.</p>}
      </header>
      {activity && <Progress activity={activity} />}
      <Problems problems={problems} />
      {failures.map((failure) => (
        <div class="notice error" role="alert">
          <p>
            <b>{count(failure.runs.length, 'run')} failed:</b> {failure.reason}
          </p>
          <p class="quiet footnote">{namesIn(failure)}</p>
        </div>
      ))}
      {stale && !activity && (
        <p class="notice warning" role="status">
          <b>Stale:</b> {describeStaleness(stale)} since these runs.
        </p>
      )}
      {rankings.map((ranking) => (
        <Ranking key={ranking.dataset} ranking={ranking} isRunning={activity !== undefined} />
      ))}
      {rankings.length === 0 && !activity && problems.length + failures.length === 0 && (
        <p class="notice">No run has finished. Evaluate again to continue.</p>
      )}
    </>
  );
}

function Ranking({ ranking, isRunning }: { ranking: RankingView; isRunning: boolean }) {
  const { dataset, common, verdict, cautions, sweeps } = ranking;
  return (
    <article class="ranking">
      <h2>
        {dataset} <span class="quiet">{common.map((part) => ` · ${part}`)}</span>
      </h2>
      <p class="finding">
        {isRunning && 'So far. '}
        {verdict}
      </p>
      <RankingTable ranking={ranking} isRunning={isRunning} />
      {!isRunning && cautions.map((caution) => <p class="notice warning">{caution}</p>)}
      <div class="charts">
        {sweeps.map((sweep) => (
          <LineChart {...sweepChart(sweep, ranking)} />
        ))}
        {rankingCharts(ranking).map((chart) => (
          <BarChart {...chart} />
        ))}
      </div>
      {ranking.entries[0]!.runs[0]!.figures.confusion.length > 0 && <Matrices ranking={ranking} />}
    </article>
  );
}
