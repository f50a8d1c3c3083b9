import { useState } from 'preact/hooks';
import { baseName, percent } from '../src/core/format';
import { shownValue } from '../src/core/tasks/values';
import type { RowView, RunView } from '../src/core/views/resultsPage';
import { Button } from './controls';
import { GoldEditor } from './GoldEditor';
import { send } from './host';
import { RowDetails } from './RowDetails';
import { WriteButton } from './WriteButton';

const marks = { right: '✓', wrong: '✗', unparsed: '?', failed: '!', deferred: '→' };

/** Whether the rows are still coming in, and whether the dataset has unsaved edits. */
export interface Circumstances {
  isRunning: boolean;
  isDataUnsaved?: boolean;
}

type Props = { row: RowView; run: RunView; onToggle: () => void } & Circumstances;

export function Row({ row, run, onToggle, isRunning, isDataUnsaved }: Props) {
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
    guess,
    faults,
    whyUnparsed,
    isCutOff,
    before,
    flip,
    goldWas,
    agreeingModels,
    details,
  } = row;
  const [picked, choose] = useState<string>();
  const chosen = picked ?? gold;
  const correct = (label: string) => send({ kind: 'correct', runId: run.id, id, gold, label });
  const shown = (value: string) => shownValue(run.shape.task, value);
  const canCorrect = row.isCorrectable && !isRunning;
  const offered = canCorrect && outcome === 'wrong' && !isUnread ? predicted : null;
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
            gold <bdi>{shown(gold)}</bdi>
            {goldWas !== undefined && (
              <>
                {' '}
                (was <bdi>{shown(goldWas)}</bdi>
                {canCorrect && (
                  <>
                    {': '}
                    <WriteButton
                      label={`Set gold to ${shown(goldWas)}`}
                      title={`Set gold to ${shown(goldWas)}, in the dataset`}
                      onClick={() => correct(goldWas)}
                    >
                      change back
                    </WriteButton>
                  </>
                )}
                )
              </>
            )}
            {outcome !== 'right' &&
              (predicted === null ? (
                `, ${outcome}`
              ) : (
                <>
                  , predicted <bdi>{shown(predicted)}</bdi>
                </>
              ))}
            {guess !== undefined && (
              <>
                , with the guess <bdi>{shown(guess)}</bdi>
              </>
            )}
            {faults && ` (${faults})`}
            {isUnread && predicted !== null && ', unparsed'}
            {whyUnparsed && `: the reply ${whyUnparsed}`}
            {before !== undefined && (
              <>
                , previously <bdi>{before}</bdi>
              </>
            )}
            {flip && (
              <>
                , after the change <bdi>{flip.predicted === null ? 'unparsed' : shown(flip.predicted)}</bdi>
              </>
            )}
            {isCutOff && !whyUnparsed && ', cut off'}
            {agreeingModels !== undefined && `, and ${agreeingModels} models agree`}
          </span>
          <span class="links">
            {goldWas !== undefined ? (
              <span>{isDataUnsaved ? 'File not saved' : 'Corrected'}</span>
            ) : (
              offered !== null && (
                <WriteButton
                  class={run.query.kind === 'suspect' ? '' : 'offer'}
                  label={`Set gold to ${shown(offered)}`}
                  title={`Set gold to ${shown(offered)}, in the dataset`}
                  onClick={() => correct(offered)}
                >
                  Make it gold
                </WriteButton>
              )
            )}
            {run.isPrompted && (
              <button
                class="link"
                title="Show this row in the prompt as it is now"
                onClick={() => send({ kind: 'previewRow', id })}
              >
                Preview
              </button>
            )}
            <button
              class="link"
              title="Select this row in the dataset"
              onClick={() => send({ kind: 'openRow', id })}
            >
              {baseName(run.dataFile)}:{line}
            </button>
          </span>
        </div>
        {flip?.text !== undefined && (
          <div class="said quiet" dir="auto">
            Changed to “{flip.text}”
          </div>
        )}
        {said !== undefined && !details && (
          <div class="said quiet" dir="auto">
            {said.trim() ? `“${said}”` : 'Nothing was said.'}
          </div>
        )}
      </div>
      {details && (
        <RowDetails details={details} examplesFile={run.examples?.file}>
          {canCorrect && (
            <div class="field">
              Gold{' '}
              <GoldEditor shape={run.shape} label="Correct the gold label" value={chosen} onChange={choose} />
              <Button disabled={chosen === gold} onClick={() => correct(chosen)}>
                Correct in the Dataset
              </Button>
            </div>
          )}
        </RowDetails>
      )}
    </li>
  );
}
