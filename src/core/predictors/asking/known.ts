import type { Row } from '../../data/dataset';
import type { ModelIdentity } from '../../models/identity';
import type { OpenPredictor } from '../predictor';

/** For answers that are there already, or are all worked out at once. */
export function openKnown<R extends Row>(
  identity: ModelIdentity,
  valueOf: (row: R) => string,
): OpenPredictor<R> {
  return {
    identity,
    showsExamples: false,
    ask: (rows) => [
      rows.map((row) => ({ row, answer: { kind: 'cell', value: valueOf(row) }, cached: false })),
    ],
    costs: { loadingSeconds: 0 },
  };
}
