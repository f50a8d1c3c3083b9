import { withOwnSettings } from '../edits';
import type { Candidate, Known, Move } from '../move';

/** It reads the same scores in another way, so it costs the model nothing. */
export const calibration: Move = {
  name: 'calibration',
  timeShare: 1,
  *propose({ file, best, isPlain }) {
    if (isPlain || best.settings.learn || best.choosing.answer.generate || best.choosing.answer.calibrate)
      return;
    const text = withOwnSettings(file, best.text, { 'answer.calibrate': 'batch' });
    yield [{ text, kind: 'calibrate', description: 'Calibrate the scores (answer.calibrate)' }];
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
