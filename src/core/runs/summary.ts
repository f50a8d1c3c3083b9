import { count, percent, ratio } from '../format';
import { biasOf, calibrated } from '../tasks/single/calibration';
import { computeFigures, type Figures } from '../tasks/single/figures';
import { asSet, judgeFor, type JudgedRow, type Judgement } from './outcome';
import type { Run, RunHeader } from './run';

/** What batch calibration changes, whether it is on or not. */
export interface CalibrationEffect {
  isOn: boolean;
  without: Pick<Figures, 'accuracy' | 'macroF1'>;
  with: Pick<Figures, 'accuracy' | 'macroF1'>;
  fixed: number;
  broke: number;
}

export interface Summary {
  judged: JudgedRow[];
  figures: Figures;
  /** Null unless the run has scores. */
  calibration: CalibrationEffect | null;
}

/** `alone` has the rows as judged by themselves, if that is known already. */
export function summarize({ header, rows }: Run, alone = rows.map(judgeFor(header))): Summary {
  const judged = asSet(header, alone);
  const hasScores = rows.some(({ answer }) => answer.kind === 'scores');
  const figures = computeFigures(header.labels, judged);
  // On another file, calibration would take its bias from rows that this run did not ask about.
  const isKnown = header.ownData === undefined || header.bias !== undefined;
  return { judged, figures, calibration: hasScores && isKnown ? effectOf(header, alone) : null };
}

function effectOf({ labels, settings, bias: fitted }: RunHeader, alone: JudgedRow[]): CalibrationEffect {
  const bias = fitted ?? biasOf(alone) ?? [];
  let [fixed, broke] = [0, 0];
  // Counted as they are made, since keeping a second judgement of every row slows the opening of a large run.
  function* afterwards(): Generator<Judgement> {
    for (const one of alone) {
      const { predicted } = calibrated(one, bias, labels);
      if (predicted === one.predicted) yield one;
      else {
        const isRight = predicted === one.gold;
        fixed += Number(isRight);
        broke += Number(one.outcome === 'right');
        yield { gold: one.gold, predicted, outcome: isRight ? 'right' : 'wrong' };
      }
    }
  }
  const [without, withIt] = [alone, afterwards()].map((judgements) => {
    const { accuracy, macroF1 } = computeFigures(labels, judgements);
    return { accuracy, macroF1 };
  });
  return { isOn: settings.answer.calibrate === 'batch', without: without!, with: withIt!, fixed, broke };
}

export function describeCalibration({ isOn, without, with: after, fixed, broke }: CalibrationEffect): string {
  const [rows, others] = [count(fixed, 'row'), count(broke)];
  return isOn
    ? `Batch calibration is on. It fixed ${rows} and broke ${others}: without it, accuracy is ${percent(without.accuracy)} and macro F1 ${ratio(without.macroF1)}.`
    : `With answer.calibrate: batch, accuracy would be ${percent(after.accuracy)} and macro F1 ${ratio(after.macroF1)}. It would fix ${rows} and break ${others}.`;
}
