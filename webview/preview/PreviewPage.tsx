import type { Preview, PreviewPageState, Trial } from '../../src/core/authoring/page';
import { baseName, count } from '../../src/core/format';
import { AnswerDetails } from '../AnswerDetails';
import { Button, NumberField } from '../controls';
import { DatasetButtons } from '../DatasetButtons';
import { send } from '../host';
import { Problems, Progress } from '../Notices';
import { Turns } from './Turns';

export function PreviewPage({ state }: { state: PreviewPageState }) {
  const { title, preview, isOutdated, problems, canTry, activity, written, trial, bookmark } = state;
  const settings = Object.entries(bookmark.settings ?? {});
  return (
    <div class="row-preview">
      <div class="pinned">
        <header>
          <h1>{title}</h1>
          <div class="actions">
            {activity ? (
              <Button onClick={() => send({ kind: 'cancel' })}>Cancel</Button>
            ) : (
              <Button primary disabled={!canTry} onClick={() => send({ kind: 'try' })}>
                Try This Row
              </Button>
            )}
          </div>
        </header>
        {preview && preview.datasets.names.length > 1 && (
          <DatasetButtons
            names={preview.datasets.names}
            chosen={preview.datasets.index}
            onChoose={(index) => send({ kind: 'showDataset', index })}
          />
        )}
        {preview && <Stepper preview={preview} />}
        {!preview && problems.length === 0 && <Progress activity={{ title: 'Reading the data' }} />}
        <Problems problems={problems} />
        {problems.some(({ detail }) => detail?.code === 'noData' || detail?.code === 'noModel') && (
          <Button onClick={() => send({ kind: 'setUp' })}>Choose…</Button>
        )}
        {activity && !written && <Progress activity={activity} />}
        {written && (
          <section class="details trial" aria-label="Reply so far">
            <dl class="replies">
              {written.map((text) => (
                <div>
                  <dt>{activity ? 'writing' : 'stopped'}</dt>
                  <dd dir="auto">{text}</dd>
                </div>
              ))}
            </dl>
          </section>
        )}
        {trial && <Answer trial={trial} />}
      </div>
      {settings.length > 0 && (
        <p class="notice">
          With the study's settings: {settings.map((setting) => setting.join(': ')).join('; ')}.{' '}
          <button class="link" onClick={() => send({ kind: 'dropSettings' })}>
            Use the prompt's own
          </button>
        </p>
      )}
      {preview?.unused && <p class="notice">{preview.unused}</p>}
      {preview && <Turns preview={preview} isOutdated={isOutdated} isAnswered={trial !== undefined} />}
    </div>
  );
}

function Stepper({ preview }: { preview: Preview }) {
  const { number, total, dataFile, line, gold, isEvaluated } = preview;
  const step = (by: number) => send({ kind: 'step', by });
  return (
    <nav class="stepper" aria-label="Rows">
      <Button disabled={number === 1} onClick={() => step(-1)}>
        Previous
      </Button>
      <Button disabled={number === total} onClick={() => step(1)}>
        Next
      </Button>
      <span>
        Row{' '}
        <NumberField label="Row" value={number} onChange={(to) => send({ kind: 'showRow', number: to })} /> of{' '}
        {count(total)}
      </span>
      <span class="quiet">
        <button
          class="link"
          title="Select this row in the dataset"
          onClick={() => send({ kind: 'openData' })}
        >
          {baseName(dataFile)}:{line}
        </button>
        {gold === undefined ? (
          ' · no gold'
        ) : (
          <>
            {' '}
            · gold <bdi>{gold}</bdi>
          </>
        )}
        {gold !== undefined && !isEvaluated && (
          <span title="Evaluations skip this row, because it is in another part of data.split or outside data.limit.">
            {' '}
            · not evaluated
          </span>
        )}
      </span>
    </nav>
  );
}

function Answer({ trial }: { trial: Trial }) {
  const { predicted, model, isCached, isRight, isDeferred, lacks, failure } = trial;
  return (
    <section class={`details trial ${isRight ? 'right' : ''}`} aria-label="Answer" aria-live="polite">
      {!failure && (
        <p>
          {isRight !== undefined && (
            <span class="mark" role="img" aria-label={isRight ? 'right' : 'wrong'}>
              {isRight ? '✓' : '✗'}{' '}
            </span>
          )}
          <b>
            <bdi>{predicted ?? 'Unparsed'}</bdi>
          </b>
          <span class="quiet">
            {' '}
            · {model}
            {isCached && ' · from the cache'}
            {isDeferred && ' · deferred'}
            {lacks && ` · before ${lacks}`}
          </span>
        </p>
      )}
      <AnswerDetails details={trial} />
    </section>
  );
}
