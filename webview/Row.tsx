import { baseName, percent } from '../src/core/format';
import type { RowView, RunView } from '../src/core/results/page';
import { send } from './host';
import { RowDetails } from './RowDetails';

const marks = { right: '✓', wrong: '✗', unparsed: '?', failed: '!' };

export function Row({ row, run, onToggle }: { row: RowView; run: RunView; onToggle: () => void }) {
  const {
    id,
    line,
    preview,
    gold,
    predicted,
    outcome,
    confidence,
    isUnread,
    said,
    isCutOff,
    before,
    details,
  } = row;
  return (
    <li class={outcome}>
      <div class="summary">
        <button class="expander" aria-expanded={details !== undefined} onClick={onToggle}>
          <span class="mark" role="img" aria-label={outcome}>
            {marks[outcome]}
          </span>
          <span class="preview" dir="auto">
            {preview.trim() || '(no text)'}
          </span>
          <span class="confidence">{confidence === null ? '' : percent(confidence, 0)}</span>
        </button>
        <div class="verdict quiet">
          <span>
            gold <bdi>{gold}</bdi>
            {outcome !== 'right' &&
              (predicted === null ? (
                `, ${outcome}`
              ) : (
                <>
                  , predicted <bdi>{predicted}</bdi>
                </>
              ))}
            {isUnread && predicted !== null && ', unparsed'}
            {before !== undefined && (
              <>
                , previously <bdi>{before ?? 'unparsed'}</bdi>
              </>
            )}
            {isCutOff && ', cut off'}
          </span>
          <button
            class="link"
            title="Select this row in the dataset"
            onClick={() => send({ kind: 'openRow', id })}
          >
            {baseName(run.dataFile)}:{line}
          </button>
        </div>
        {said !== undefined && !details && (
          <div class="said quiet" dir="auto">
            {said.trim() ? `“${said}”` : 'Nothing was said.'}
          </div>
        )}
      </div>
      {details && <RowDetails details={details} gold={gold} examplesFile={run.examples?.file} />}
    </li>
  );
}
