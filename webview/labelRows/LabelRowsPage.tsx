import { baseName, count } from '../../src/core/format';
import type { LabelRowsPageState, LabelRowsView } from '../../src/core/labelRows/page';
import { quoteAll } from '../../src/core/names';
import { Button } from '../controls';
import { send } from '../host';
import { Problems, Progress } from '../Notices';
import { Desk } from './Desk';

export function LabelRowsPage({
  state: { view, handled, problems, refusals },
}: {
  state: LabelRowsPageState;
}) {
  return (
    <div class="label-rows">
      <header>
        <h1>{view ? baseName(view.file) : 'Label Rows'}</h1>
        <div class="actions">
          {problems.length > 0 && <Button onClick={() => send({ kind: 'tryAgain' })}>Try Again</Button>}
          {view && (
            <Button
              disabled={view.labelled === 0 || view.caution !== undefined}
              onClick={() => send({ kind: 'evaluate' })}
            >
              Evaluate Prompt
            </Button>
          )}
        </div>
        {view && <Count view={view} />}
      </header>
      {!view && problems.length === 0 && <Progress activity={{ title: 'Reading the data' }} />}
      <Problems problems={problems} />
      {refusals.length > 0 && (
        <div class="notice warning" role="alert">
          {refusals.map((refusal) => (
            <p>{refusal}</p>
          ))}
          <button class="link" onClick={() => send({ kind: 'dismissRefusals' })}>
            Dismiss
          </button>
        </div>
      )}
      {view?.caution && <p class="notice warning">{view.caution}</p>}
      {view && <Desk key={view.destination} view={view} handled={handled} />}
      {view && view.outlook.length > 0 && (
        <section class="outlook" aria-label="What more rows would give">
          {view.outlook.join(' ')}
        </section>
      )}
    </div>
  );
}

function Count({ view: { labelled, total, unsaved, goldColumns, isColumnNew } }: { view: LabelRowsView }) {
  const columns = `${goldColumns.length > 1 ? 'columns' : 'column'} ${quoteAll(goldColumns)}`;
  const saving = unsaved
    ? `${count(unsaved)} not in the file yet`
    : isColumnNew
      ? `The first label adds the ${columns}`
      : `Saved in the ${columns}`;
  return (
    <>
      <p role="status">
        <b>{count(labelled)}</b> of {count(total, 'row')} labelled
      </p>
      <p class="quiet">{saving}</p>
      <progress value={labelled} max={total} aria-label="Rows labelled" />
    </>
  );
}
