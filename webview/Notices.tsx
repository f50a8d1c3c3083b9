import type { Diagnostic } from '../src/core/diagnostics';
import { baseName } from '../src/core/format';
import type { Activity } from '../src/core/work';
import { Spinner } from './controls';
import { send } from './host';

export function Progress({ activity: { title, share } }: { activity: Activity }) {
  return (
    <div class="progress">
      <Spinner />
      <span>{title}</span>
      {share !== undefined && <progress value={share} aria-label="Progress" />}
    </div>
  );
}

export function Problems({ problems }: { problems: Diagnostic[] }) {
  return (
    <>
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
    </>
  );
}
