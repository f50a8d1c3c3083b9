import type { Activity } from '../src/core/evaluation/ports';
import { baseName, count, dateAndTime } from '../src/core/format';
import type { PageState, RunView } from '../src/core/results/page';
import { Button, Spinner } from './controls';
import { Headline } from './Headline';
import { send } from './host';
import { LabelTable } from './LabelTable';
import { Matrix } from './Matrix';
import { Rows } from './Rows';

export function Page({ state }: { state: PageState }) {
  const { title, activity, problems, run } = state;
  return (
    <>
      <header>
        <h1>{title}</h1>
        <Button onClick={() => send({ kind: activity ? 'cancel' : 'evaluate' })}>
          {activity ? 'Cancel' : 'Evaluate Again'}
        </Button>
        {run && (
          <p class="quiet">
            <button class="link" title={run.dataFile} onClick={() => send({ kind: 'openData' })}>
              {baseName(run.dataFile)}
            </button>
            {` · ${run.model}`}
          </p>
        )}
      </header>
      {activity && <Progress activity={activity} />}
      {problems.map(({ severity, message, place }, index) => (
        <p class={`notice ${severity}`} role="alert">
          {place && (
            <button class="link" onClick={() => send({ kind: 'openProblem', index })}>
              {baseName(place.file)}:{place.line}
            </button>
          )}{' '}
          {message}
        </p>
      ))}
      {run && <Run run={run} isRunning={activity !== undefined} />}
      {!run && !activity && problems.length === 0 && (
        <p class="notice">Cancelled before any row was evaluated.</p>
      )}
    </>
  );
}

function Progress({ activity: { title, share } }: { activity: Activity }) {
  return (
    <div class="progress">
      <Spinner />
      <span>{title}</span>
      {share !== undefined && <progress value={share} aria-label="Progress" />}
    </div>
  );
}

function Run({ run, isRunning }: { run: RunView; isRunning: boolean }) {
  const { figures, status } = run;
  return (
    <>
      {!isRunning && status !== 'finished' && (
        <p class="notice warning">
          This run {status === 'cancelled' ? 'was cancelled' : 'did not finish'}. Its figures are for a random
          part of the data, {count(figures.rows, 'row')}. Evaluate again to continue.
        </p>
      )}
      <Headline figures={figures} positive={run.positive} isPartial={status !== 'finished'} />
      {!isRunning && run.cautions.map((caution) => <p class="notice warning">{caution}</p>)}
      <div class="side-by-side">
        <Matrix figures={figures} query={run.query} />
        <LabelTable figures={figures} />
      </div>
      <Rows run={run} />
      <footer class="quiet">
        {run.counts}. {run.work}.
        <br />
        Run {run.id}, {dateAndTime(run.started)}.
      </footer>
    </>
  );
}
