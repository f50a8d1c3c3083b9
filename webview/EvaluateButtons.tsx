import type { PageState } from '../src/core/results/page';
import { Button } from './controls';
import { send } from './host';

const partNames = { sample: 'Sample', mistakes: 'Mistakes' };

/** Cancel, or the ways to go on from the run that is shown. */
export function EvaluateButtons({ state }: { state: PageState }) {
  const { activity, run, problems } = state;
  if (activity) return <Button onClick={() => send({ kind: 'cancel' })}>Cancel</Button>;
  const part = state.part ?? run?.part;
  const isUnfinished = run ? run.status !== 'finished' || run.figures.failed > 0 : true;
  const wasRefused = !run && problems.length > 0;
  return (
    <>
      {part && (isUnfinished || problems.length > 0) && (
        <Button onClick={() => send({ kind: 'evaluatePart', part })}>
          {wasRefused ? 'Evaluate' : 'Continue'} {partNames[part]}
        </Button>
      )}
      <Button onClick={() => send({ kind: 'evaluate' })}>{part ? 'Evaluate All' : 'Evaluate Again'}</Button>
    </>
  );
}
