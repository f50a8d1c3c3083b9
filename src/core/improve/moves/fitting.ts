import { hasOneLabel } from '../../tasks/task';
import { withOwnSettings } from '../edits';
import type { Candidate, Known, Move } from '../move';

/** It reads the same scores in another way, so it costs the model nothing. */
export const calibration: Move = {
  name: 'calibration',
  timeShare: 1,
  *propose({ file, best, isPlain }) {
    const { answer, header } = best.choosing;
    if (isPlain || best.settings.learn || answer.generate || answer.calibrate || !hasOneLabel(header)) return;
    const text = withOwnSettings(file, best.text, { 'answer.calibrate': 'batch' });
    yield [{ text, kind: 'calibrate', description: 'Calibrate the scores (answer.calibrate)' }];
  },
};

/** A threshold that the user set says what they need, so it stays. */
export const threshold: Move = {
  name: 'a fitted threshold',
  timeShare: 0.2,
  *propose({ file, best, isPlain }) {
    const { answer, header } = best.choosing;
    const hasLabel = hasOneLabel(header) ? header.settings.positive !== undefined : header.labels.length > 0;
    // Precision or recall alone would be best at an end of the curve.
    const isOneSided = header.settings.metric === 'precision' || header.settings.metric === 'recall';
    if (isPlain || !hasLabel || isOneSided || answer.thresholds || answer.calibrate) return;
    const text = withOwnSettings(file, best.text, { 'answer.threshold': 'best' });
    yield [
      { text, kind: 'threshold', description: 'Fit the threshold on the training rows (answer.threshold)' },
    ];
  },
};

export const learning: Move = {
  name: 'a learned readout',
  timeShare: 1,
  *propose(situation) {
    const { file, start, isPlain } = situation;
    if (isPlain || start.settings.learn) return;
    yield [{ ...withLearning(file, start), isForeseen: true }];
    if (!situation.best.settings.learn) yield [withLearning(file, situation.best)];
  },
};

function withLearning(file: string, { text, settings }: Known): Candidate {
  const { calibrate, ...others } = settings.answer ?? {};
  const isAlone = Object.keys(others).length === 0;
  return {
    text: withOwnSettings(file, text, {
      ...(calibrate && { [isAlone ? 'answer' : 'answer.calibrate']: undefined }),
      learn: true,
    }),
    kind: 'learn',
    description: 'Learn a readout from the labelled rows (learn)',
    replaces: 'calibrate',
  };
}
