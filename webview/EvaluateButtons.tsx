import type { PageState } from '../src/core/views/resultsPage';
import { Button } from './controls';
import { send } from './host';

const subsetNames = { sample: 'Sample', mistakes: 'Mistakes' };

/** Cancel, or the ways to go on from the run that is shown. */
export function EvaluateButtons({ state }: { state: PageState }) {
  const { activity, run, problems } = state;
  if (activity) return <Button onClick={() => send({ kind: 'cancel' })}>Cancel</Button>;
  const subset = state.subset ?? run?.subset;
  const isUnfinished = run ? run.status !== 'finished' || run.figures.failed > 0 : true;
  const wasRefused = !run && problems.length > 0;
  const isTest = state.isTest ?? run?.isTest ?? false;
  // Once is the point of a test, so it is offered again only to finish it.
  const offersTest = isTest
    ? isUnfinished && !wasRefused
    : run?.offersTest && !subset && !isUnfinished && !state.stale;
  const offersFreeze = isTest && run?.canAskAgain && !isUnfinished && !state.stale;
  return (
    <>
      {offersFreeze && <Button onClick={() => send({ kind: 'freeze' })}>Freeze Classifier</Button>}
      {offersTest && (
        <Button onClick={() => send({ kind: 'evaluateTest' })}>
          {isTest ? 'Continue Test' : 'Evaluate on Test'}
        </Button>
      )}
      {subset && (isUnfinished || problems.length > 0) && (
        <Button onClick={() => send({ kind: 'evaluateSubset', subset })}>
          {wasRefused ? 'Evaluate' : 'Continue'} {subsetNames[subset]}
        </Button>
      )}
      <Button onClick={() => send({ kind: 'evaluate' })}>
        {subset ? 'Evaluate All' : run?.isFinalTest ? 'Evaluate on Dev' : 'Evaluate Again'}
      </Button>
    </>
  );
}
