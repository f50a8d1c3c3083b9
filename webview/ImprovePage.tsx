import type { ImprovementWords } from '../src/core/improve/describe';
import type { FromImprovePage, ImprovePageState } from '../src/core/improve/page';
import { Button } from './controls';
import { send } from './host';
import { Problems, Progress } from './Notices';

const sending = (kind: Exclude<FromImprovePage['kind'], 'openProblem'>) => () => send({ kind });

export function ImprovePage({ state }: { state: ImprovePageState }) {
  const { title, terms, activity, problems, soFar, result, difference, offer } = state;
  return (
    <div class="improve">
      <header>
        <h1>{title}</h1>
        <div class="actions">
          {/* Apart from Accept, so that a search that ends under the pointer turns no click into an edit. */}
          <Button onClick={sending(activity ? 'cancel' : 'again')} disabled={!activity && offer === 'open'}>
            {activity ? 'Cancel' : 'Improve Again'}
          </Button>
        </div>
        <p class="quiet">
          {terms}{' '}
          <button class="link" onClick={sending('settings')}>
            Settings
          </button>
        </p>
      </header>
      {activity && <Progress activity={activity} />}
      <Problems problems={problems} />
      {soFar && (
        <section aria-label="Best so far">
          <p class="finding" role="status">
            {soFar.summary}
          </p>
          <ul>
            {soFar.descriptions.map((description) => (
              <li>{description}</li>
            ))}
          </ul>
          <p class="quiet">
            This figure is too high, because the search uses these same rows to choose its changes. The final
            result will have a fair figure. If you cancel, the best prompt so far is kept.
          </p>
        </section>
      )}
      {result && <Result result={result} />}
      {offer && <Decision state={state} />}
      {difference.length > 0 && <Difference hunks={difference} />}
      {result && <p class="quiet">{result.method}</p>}
      {result?.notes.map((note) => (
        <p class="notice">{note}</p>
      ))}
      {!activity && !result && problems.every(({ severity }) => severity !== 'error') && (
        <p class="notice">The search was cancelled before it had measured anything.</p>
      )}
    </div>
  );
}

function Result({ result: { verdict, changes, gainTitle } }: { result: ImprovementWords }) {
  return (
    <section aria-label="Result">
      <p class="finding" role="status">
        {verdict}
      </p>
      {changes.length > 0 && (
        <table class="figures described" aria-label="Changes">
          <thead>
            <tr>
              <th scope="col">Change</th>
              <th scope="col">{gainTitle}</th>
            </tr>
          </thead>
          <tbody>
            {changes.map(({ description, gain }) => (
              <tr>
                <th scope="row">{description}</th>
                <td>{gain}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}

function Decision({ state: { offer, hasTestPart } }: { state: ImprovePageState }) {
  return offer === 'open' ? (
    <div class="actions decision" key="open">
      <Button primary onClick={sending('accept')}>
        Accept
      </Button>
      <Button onClick={sending('showDiff')}>Open Diff</Button>
      <Button onClick={sending('discard')}>Discard</Button>
    </div>
  ) : (
    <div class="actions decision" key="accepted">
      <span role="status">The prompt has these changes now.</span>
      <Button primary onClick={sending(hasTestPart ? 'test' : 'evaluate')}>
        {hasTestPart ? 'Evaluate on Test' : 'Evaluate Prompt'}
      </Button>
    </div>
  );
}

function Difference({ hunks }: { hunks: string[][] }) {
  return (
    <section aria-label="Difference from your prompt">
      {hunks.map((lines) => (
        <pre class="difference">
          {lines.map((line) =>
            line.startsWith('+') ? (
              <ins>{line}</ins>
            ) : line.startsWith('-') ? (
              <del>{line}</del>
            ) : (
              <span>{line}</span>
            ),
          )}
        </pre>
      ))}
    </section>
  );
}
