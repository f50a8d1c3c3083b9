import { useState } from 'preact/hooks';
import { BarChart } from '../../src/charts/BarChart';
import { rankingCharts, sweepChart } from '../../src/charts/charts';
import { LineChart } from '../../src/charts/LineChart';
import { MatrixTable } from '../../src/charts/MatrixTable';
import { mostConfusedLabels, mostMatrixLabels } from '../../src/core/results/confusion';
import type { StudyPageState } from '../../src/core/study/page';
import { byAccuracy, type RankingView } from '../../src/core/study/view';
import { Button } from '../controls';
import { send } from '../host';
import { cellUnits } from '../Matrix';
import { Problems, Progress } from '../Notices';
import { Switch } from '../Switch';
import { RankingTable } from './RankingTable';

export function StudyPage({
  state: { title, size, activity, problems, stale, rankings },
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
      {stale && !activity && (
        <p class="notice warning" role="status">
          <b>Stale:</b> {stale} since these runs.
        </p>
      )}
      {rankings.map((ranking) => (
        <Ranking key={ranking.dataset} ranking={ranking} isRunning={activity !== undefined} />
      ))}
      {rankings.length === 0 && !activity && problems.length === 0 && (
        <p class="notice">No run has finished. Evaluate again to continue.</p>
      )}
    </>
  );
}

function Ranking({ ranking, isRunning }: { ranking: RankingView; isRunning: boolean }) {
  const { dataset, common, verdict, cautions, sweeps, hasSeeds } = ranking;
  return (
    <article class="ranking">
      <h2>
        {dataset} <span class="quiet">{common.map((part) => ` · ${part}`)}</span>
      </h2>
      <p class="finding">
        {isRunning && 'So far. '}
        {verdict}
      </p>
      <RankingTable ranking={ranking} />
      {!isRunning && cautions.map((caution) => <p class="notice warning">{caution}</p>)}
      <div class="charts">
        {sweeps.map((sweep) => (
          <LineChart {...sweepChart(sweep, hasSeeds)} />
        ))}
        {rankingCharts(ranking).map((chart) => (
          <BarChart {...chart} />
        ))}
      </div>
      <Matrices ranking={ranking} />
    </article>
  );
}

const matricesAtFirst = 6;

function Matrices({ ranking: { entries } }: { ranking: RankingView }) {
  const [asShares, setShares] = useState(false);
  const [amount, setAmount] = useState(matricesAtFirst);
  const sorted = byAccuracy(entries);
  // The same labels in each, or they could not be compared.
  const best = sorted[0]!.figures;
  const confused = mostConfusedLabels(best).map((i) => best.labels[i]!.name);
  return (
    <section>
      <div class="titled">
        <h2>Confusion matrices</h2>
        <Switch label="Cells of the matrices" options={cellUnits} value={asShares} onChange={setShares} />
      </div>
      <div class="side-by-side">
        {sorted.slice(0, amount).map(({ name, runs, figures }) => {
          const only = confused
            .map((label) => figures.labels.findIndex((one) => one.name === label))
            .filter((i) => i >= 0);
          return (
            <section class="matrix">
              <h3>
                <button class="link" onClick={() => send({ kind: 'openRun', id: runs[0]!.id })}>
                  {name}
                </button>{' '}
                {runs.length > 1 && <span class="quiet">{runs[0]!.seed}</span>}
              </h3>
              <div class="scrolls">
                <MatrixTable
                  figures={figures}
                  asShares={asShares}
                  only={figures.labels.length > mostMatrixLabels && only.length ? only : undefined}
                />
              </div>
            </section>
          );
        })}
      </div>
      {amount < sorted.length && (
        <Button onClick={() => setAmount(amount + 4 * matricesAtFirst)}>Show More</Button>
      )}
    </section>
  );
}
