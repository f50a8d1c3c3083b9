import { count, dateAndTime, ratio } from '../src/core/format';
import { markOfDeferred } from '../src/core/runs/describe';
import {
  metricDifference,
  metricInterval,
  metricValue,
  type MetricChoice,
} from '../src/core/tasks/metricNames';
import { columnName, type Prediction } from '../src/core/tasks/single/confusion';
import type { TaskName } from '../src/core/tasks/values';
import type { ComparisonView, HistoryPoint } from '../src/core/views/comparisonView';
import type { RowQuery } from '../src/core/views/resultsPage';
import { send } from './host';
import { showing } from './queries';

const marks = { better: '▲', worse: '▼', unclear: '≈' };

export function Comparison({
  comparison,
  history,
  metric,
  task,
  query,
}: {
  comparison: ComparisonView;
  history: HistoryPoint[];
  metric: MetricChoice;
  task: TaskName;
  query: RowQuery;
}) {
  const { verdict, tone, other, otherId, difference, notes, changes, hasOtherPrompt, figures } = comparison;
  return (
    <section class={`comparison ${tone}`} aria-label="Comparison">
      <div>
        <h2>
          <span class="tone" aria-hidden>
            {marks[tone]}
          </span>{' '}
          {verdict}
          <span class="against">
            , against{' '}
            <button class="link" onClick={() => send({ kind: 'openRun', id: otherId })}>
              {other}
            </button>
          </span>
        </h2>
        <p>{difference}</p>
        {notes.length > 0 && <p class="quiet">{notes.join(' ')}</p>}
        {(changes.length > 0 || hasOtherPrompt) && (
          <p class="quiet">
            {changes.length > 0 && `Changed: ${changes.join('; ')}. `}
            {hasOtherPrompt && (
              <button class="link" onClick={() => send({ kind: 'diffPrompts' })}>
                Show the edit
              </button>
            )}
          </p>
        )}
      </div>
      {history.length > 2 && <History points={history} metric={metric} />}
      {figures && figures.disagreed > 0 && (
        <details>
          <summary>The change for each label, and where they disagree</summary>
          <div class="side-by-side">
            <ByLabel labels={figures.labels} />
            <Disagreements disagreements={figures.disagreements} task={task} query={query} />
          </div>
        </details>
      )}
    </section>
  );
}

function ByLabel({ labels }: Pick<NonNullable<ComparisonView['figures']>, 'labels'>) {
  const changed = labels
    .filter(({ f1 }) => f1[0] !== f1[1])
    .concat(labels.filter(({ f1, fixed, broke }) => f1[0] === f1[1] && fixed + broke > 0));
  const gainOf = ({ f1 }: (typeof labels)[number]) => (f1[1] ?? 0) - (f1[0] ?? 0);
  return (
    <section class="labels">
      <div class="scrolls">
        <table class="figures" aria-label="The change for each label">
          <thead>
            <tr>
              {['Gold', 'Fixed', 'Broke', 'F1 before', 'F1 now', 'Change'].map((name) => (
                <th scope="col">{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {changed
              .toSorted((a, b) => gainOf(a) - gainOf(b))
              .map((label) => (
                <tr>
                  <th scope="row" title={label.name}>
                    {label.name}
                  </th>
                  <td>{count(label.fixed)}</td>
                  <td>{count(label.broke)}</td>
                  <td>{ratio(label.f1[0])}</td>
                  <td>{ratio(label.f1[1])}</td>
                  <td>
                    {label.f1.includes(null) ? ratio(null) : metricDifference({ name: 'f1' }, gainOf(label))}
                  </td>
                </tr>
              ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}

function Disagreements({
  disagreements,
  task,
  query,
}: Pick<NonNullable<ComparisonView['figures']>, 'disagreements'> & { task: TaskName; query: RowQuery }) {
  const nameOf = (predicted: Prediction) => columnName({ labels: [], task }, predicted);
  return (
    <section class="labels">
      <table class="figures" aria-label="Where they disagree">
        <thead>
          <tr>
            <th scope="col">Predicted before → now</th>
            <th scope="col">Rows</th>
          </tr>
        </thead>
        <tbody>
          {disagreements.map(({ first, second, rows }) => (
            <tr>
              <th scope="row">
                <button class="link" {...showing(query, { before: first, predicted: second })}>
                  <bdi>{nameOf(first)}</bdi> → <bdi>{nameOf(second)}</bdi>
                </button>
              </th>
              <td>{count(rows)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

/** Each run's metric, as a dot on its interval. */
function History({ points, metric }: { points: HistoryPoint[]; metric: MetricChoice }) {
  const low = Math.min(...points.map((point) => point.interval[0]));
  const high = Math.max(...points.map((point) => point.interval[1]));
  const heightOf = (share: number) => `${(100 * (share - low)) / (high - low)}%`;
  return (
    <div class="history" role="group" aria-label="This prompt's runs on this data, the oldest first">
      <div class="scale quiet" aria-hidden>
        <span>{metricValue(metric, high, true)}</span>
        <span>{metricValue(metric, low, true)}</span>
      </div>
      {points.map(({ id, started, rows, value, interval: ends, deferred }) => {
        const description = `${metricValue(metric, value)} (${metricInterval(metric, ends)}) on ${count(rows, 'row')}${markOfDeferred({ deferred })}, ${dateAndTime(started)}`;
        return (
          <button title={description} aria-label={description} onClick={() => send({ kind: 'openRun', id })}>
            <span
              class="reach"
              style={{ bottom: heightOf(ends[0]), height: heightOf(low + ends[1] - ends[0]) }}
            />
            <span class="dot" style={{ bottom: heightOf(value) }} />
          </button>
        );
      })}
    </div>
  );
}
