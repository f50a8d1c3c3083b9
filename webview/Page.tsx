import { baseName, count, dateAndTime } from '../src/core/format';
import { describeStaleness, type Staleness } from '../src/core/runs/staleness';
import { metricName, metricValue } from '../src/core/tasks/metricNames';
import type { PageState, RunView } from '../src/core/views/resultsPage';
import { Breakdown } from './Breakdown';
import { Comparison } from './Comparison';
import { Button } from './controls';
import { DatasetButtons } from './DatasetButtons';
import { EvaluateButtons } from './EvaluateButtons';
import { Examples } from './Examples';
import { Explained } from './Explained';
import { explanations } from './explanations';
import { Headline, MistakesHeadline } from './Headline';
import { send } from './host';
import { Insights } from './insights/Insights';
import { Stability } from './insights/Stability';
import { Learning } from './Learning';
import { Problems, Progress } from './Notices';
import type { Circumstances } from './Row';
import { Rows } from './Rows';

export function Page({ state }: { state: PageState }) {
  return (
    <>
      {state.isEarly && (
        <p class="loading quiet" role="status">
          Reading all rows…
        </p>
      )}
      <div class="results" inert={state.isEarly}>
        <Results state={state} />
      </div>
    </>
  );
}

function Results({ state }: { state: PageState }) {
  const { title, activity, problems, run, datasets, stale, isDataUnsaved } = state;
  return (
    <>
      <header>
        <h1>{title}</h1>
        <div class="actions">
          {run && !activity && <Button onClick={() => send({ kind: 'export' })}>Export…</Button>}
          {!run?.study && <EvaluateButtons state={state} />}
        </div>
        {run && (
          <p class="quiet">
            <button class="link" title={run.dataFile} onClick={() => send({ kind: 'openData' })}>
              {run.dataset}
            </button>
            {` · ${run.model}`}
            {run.generation && ` · ${run.generation}`}
            {run.overrides.length > 0 && ` · With ${run.overrides.join(', ')}`}
            {run.study && (
              <>
                {' · '}
                {run.study.varied && `${run.study.varied}, `}in{' '}
                <button class="link" onClick={() => send({ kind: 'openStudy' })}>
                  {run.study.name}
                </button>
              </>
            )}
          </p>
        )}
        {run && !activity && (
          <p class="quiet">
            {run.accounts}.{run.cost && ` ${run.cost}.`}
          </p>
        )}
        {datasets.length > 1 && (
          <DatasetButtons
            names={datasets.map(({ name }) => name)}
            chosen={datasets.findIndex(({ runId }) => runId === run?.id)}
            onChoose={(index) => send({ kind: 'showRun', id: datasets[index]!.runId })}
          />
        )}
      </header>
      {activity && <Progress activity={activity} />}
      <Problems problems={problems} />
      {run && stale && !activity && <Stale change={stale} run={run} />}
      {run && <Run key={run.id} run={run} isRunning={activity !== undefined} isDataUnsaved={isDataUnsaved} />}
      {!run && !activity && problems.length === 0 && (
        <p class="notice">The run was cancelled before any row was evaluated.</p>
      )}
    </>
  );
}

function Stale({ change, run }: { change: Staleness; run: RunView }) {
  const part = (kind: 'sample' | 'mistakes', text: string) => (
    <button class="link" onClick={() => send({ kind: 'evaluateSubset', subset: kind })}>
      {text}
    </button>
  );
  return (
    <p class="notice warning" role="status">
      <b>Stale:</b> {describeStaleness(change)} since this run.{' '}
      {!run.study && !change.isMissing && (
        <>
          Evaluate{' '}
          <button class="link" onClick={() => send({ kind: 'evaluate' })}>
            all rows
          </button>
          , {part('sample', 'a sample')} or {part('mistakes', 'the mistakes')}.
        </>
      )}
    </p>
  );
}

function Run({ run, isRunning, isDataUnsaved }: { run: RunView } & Circumstances) {
  const { figures, status, examples, corrections } = run;
  return (
    <>
      {!isRunning && status !== 'finished' && (
        <p class="notice warning">
          This run {status === 'cancelled' ? 'was cancelled' : 'did not finish'}. Its figures are for a random
          part of the {run.subset ?? 'data'}, {count(figures.rows, 'row')}.{' '}
          {run.subset
            ? 'If you continue, only the remaining rows are evaluated.'
            : 'Evaluate again to continue.'}
        </p>
      )}
      {run.subset === 'mistakes' ? <MistakesHeadline figures={figures} /> : <Headline run={run} />}
      {run.tries && <p class="notice">{run.tries}</p>}
      {corrections && (
        <p class="notice">
          {corrections.note} The run's own {metricName(figures.metric)} is{' '}
          {metricValue(figures.metric, corrections.valueBefore)}. Evaluate again to store the new figures.
          {isDataUnsaved && (
            <>
              {' '}
              <b>{baseName(run.dataFile)} is not saved yet.</b>{' '}
              <button class="link" onClick={() => send({ kind: 'saveData' })}>
                Save it
              </button>
            </>
          )}
        </p>
      )}
      {run.comparison && (
        <Comparison
          comparison={run.comparison}
          history={run.history}
          metric={figures.metric}
          task={figures.task}
          query={run.query}
        />
      )}
      {!isRunning && run.cautions.map((caution) => <p class="notice warning">{caution}</p>)}
      {run.thresholds && <p class="notice">{run.thresholds}</p>}
      <Stability run={run} />
      <Breakdown
        figures={figures}
        query={run.query}
        thinLabels={run.thinLabels}
        isFair={run.subset !== 'mistakes'}
      />
      {run.learning && <Learning learning={run.learning} />}
      {!isRunning && run.calibration && run.subset !== 'mistakes' && (
        <Explained class="aside quiet" explanation={explanations.calibration}>
          {run.calibration}
        </Explained>
      )}
      {examples && examples.fixed.length > 0 && (
        <details class="aside">
          <summary>{examples.summary}</summary>
          <Examples examples={examples.fixed} file={examples.file} />
        </details>
      )}
      {examples?.fixed.length === 0 && (
        <p class="aside quiet">{examples.summary}. Open a row to see its examples.</p>
      )}
      {!isRunning && run.subset !== 'mistakes' && <Insights run={run} />}
      <Rows run={run} isRunning={isRunning} isDataUnsaved={isDataUnsaved} />
      <footer class="quiet">
        Read as {run.reading}. {run.work}.
        <br />
        Run {run.id}, {dateAndTime(run.started)}.
      </footer>
    </>
  );
}
