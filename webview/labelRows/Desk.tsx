import { count } from '../../src/core/format';
import type { LabelRowsView } from '../../src/core/labelRows/page';
import { shownValue } from '../../src/core/tasks/values';
import { Button } from '../controls';
import { send } from '../host';
import { Progress } from '../Notices';
import { KeyButton } from './KeyButton';
import { LabelChoices } from './LabelChoices';
import { fieldOf, useKeys } from './useKeys';
import { useQueue } from './useQueue';
import { ValueForm } from './ValueForm';

/** The row, and all that can be done with it. The row's box has one height, so that no button moves under the pointer. */
export function Desk({ view, handled }: { view: LabelRowsView; handled: number }) {
  const { shape, columns, total, labelled, skipped } = view;
  const { queue, overdue, label, skip, undo } = useQueue(view, handled);
  const [row] = queue.upcoming;
  const moves: Partial<Record<string, () => void>> = { ArrowRight: skip, ArrowLeft: undo };
  useKeys((event) => (fieldOf(event)?.value || event.shiftKey ? undefined : moves[event.key]));
  // From the extension's view and not the page's queue, so that nothing is shown as done before it is saved.
  const last = view.steps.at(-1);

  return (
    <>
      <section class="row-to-label" aria-label="Row" aria-live="polite" tabIndex={0}>
        {row ? (
          <dl key={row.key}>
            {columns.map((name, i) => (
              <>
                <dt class="quiet">{name}</dt>
                <dd dir="auto">{row.cells[i]!.trim() ? row.cells[i] : <i class="quiet">blank</i>}</dd>
              </>
            ))}
          </dl>
        ) : labelled + skipped < total ? (
          <Progress activity={{ title: 'Getting more rows' }} />
        ) : (
          <p>
            {skipped
              ? `Every row has gold, apart from the ${count(skipped)} that you skipped.`
              : 'Every row has gold.'}
          </p>
        )}
      </section>
      {row &&
        (shape.task === 'text' || shape.fields ? (
          <ValueForm key={row.key} shape={shape} known={row.known} onGold={label} />
        ) : (
          <LabelChoices
            names={shape.labels.map(({ name }) => name)}
            takesSeveral={shape.task === 'multiple'}
            rowKey={row.key}
            onGold={label}
          />
        ))}
      <div class="row-moves">
        <KeyButton shortcut="ArrowLeft" disabled={queue.steps.length === 0} onClick={undo}>
          Undo
        </KeyButton>
        <KeyButton shortcut="ArrowRight" disabled={!row} onClick={skip}>
          Skip
        </KeyButton>
        {skipped > 0 && (
          <Button onClick={() => send({ kind: 'showSkipped' })}>Show {count(skipped)} Skipped</Button>
        )}
      </div>
      {overdue > 0 && (
        <p class="notice error" role="alert">
          Assay is not responding, and has not saved your last {count(overdue, 'choice')}. If this message
          does not go away, reload the window.
        </p>
      )}
      <p class="last-step quiet">
        {last && (
          <>
            {last.gold === undefined ? (
              'Skipped'
            ) : (
              <>
                Gave{' '}
                <b>
                  <bdi>{shownValue(shape.task, last.gold)}</bdi>
                </b>{' '}
                to
              </>
            )}{' '}
            <bdi>{last.row.cells.join(' · ').slice(0, 300)}</bdi>
          </>
        )}
      </p>
    </>
  );
}
