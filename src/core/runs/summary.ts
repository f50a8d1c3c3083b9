import { count, percent, ratio } from '../format';
import { classesOf } from '../models/identity';
import type { Figures, KnownIntervals } from '../tasks/figures';
import { countFigures } from '../tasks/single/figures';
import { hasOneLabel, type Fitted, type Judgement } from '../tasks/task';
import { applyFitted, fittedFor, judgeUnfitted, type JudgedRow } from './judge';
import { isFinalTest, taskOf, type Run, type RunHeader } from './run';

/** What batch calibration changes, whether it is on or not. */
interface CalibrationEffect {
  isOn: boolean;
  without: Pick<Figures, 'accuracy' | 'macroF1'>;
  with: Pick<Figures, 'accuracy' | 'macroF1'>;
  fixed: number;
  broke: number;
}

export interface Summary {
  judged: JudgedRow[];
  figures: Figures;
  fitted?: Fitted;
  /** Null unless the run has scores for all its labels, and takes the likeliest. */
  calibration: CalibrationEffect | null;
}

/** `unfitted` has the rows as judged by themselves, if that is known already. */
export function summarize(
  run: Run,
  unfitted = run.rows.map(judgeUnfitted(run.header)),
  known?: KnownIntervals,
): Summary {
  const { header, rows } = run;
  const fitted = fittedFor(run, unfitted);
  const judged = applyFitted(header, unfitted, fitted);
  const { onlyLikeliest, thresholds, unsure } = header.settings.answer;
  const isPruned = onlyLikeliest && !classesOf(header.model);
  const isPlain = hasOneLabel(header) && !header.learning && !thresholds && unsure === undefined;
  const hasScores = isPlain && !isPruned && rows.some(({ answer }) => answer.kind === 'scores');
  // On another file or the test part, calibration would take its bias from rows that this run did not ask about.
  const isKnown = fitted !== undefined || (header.ownData === undefined && !isFinalTest(header));
  const figures = taskOf(header).figuresOf(judged, known);
  return {
    judged,
    fitted,
    figures,
    calibration: hasScores && isKnown ? effectOf(header, unfitted, fitted, figures) : null,
  };
}

function effectOf(
  header: RunHeader,
  unfitted: JudgedRow[],
  own: Fitted | undefined,
  figures: Figures,
): CalibrationEffect {
  const task = taskOf(header);
  const fitted = own ?? task.fit(unfitted, { calibrate: 'batch' }) ?? {};
  let [fixed, broke] = [0, 0];
  // Counted as they are made, since keeping a second judgement of every row slows the opening of a large run.
  function* afterwards(): Generator<Omit<Judgement, 'group'>> {
    for (const one of unfitted) {
      const { predicted } = task.decide(one, fitted);
      if (predicted === one.predicted) yield one;
      else {
        const isRight = task.isRight(one.gold, predicted);
        fixed += Number(isRight);
        broke += Number(one.outcome === 'right');
        yield { gold: one.gold, predicted, outcome: isRight ? 'right' : 'wrong' };
      }
    }
  }
  const [without, withIt] = [
    own ? countFigures(header.labels, unfitted) : figures,
    countFigures(header.labels, afterwards()),
  ].map(({ accuracy, macroF1 }) => ({ accuracy, macroF1 }));
  return {
    isOn: header.settings.answer.calibrate === 'batch',
    without: without!,
    with: withIt!,
    fixed,
    broke,
  };
}

export function describeCalibration({ isOn, without, with: after, fixed, broke }: CalibrationEffect): string {
  const [rows, others] = [count(fixed, 'row'), count(broke)];
  return isOn
    ? `Batch calibration is on. It fixed ${rows} and broke ${others}: without it, accuracy is ${percent(without.accuracy)} and macro F1 ${ratio(without.macroF1)}.`
    : `With answer.calibrate: batch, accuracy would be ${percent(after.accuracy)} and macro F1 ${ratio(after.macroF1)}. It would fix ${rows} and break ${others}.`;
}
