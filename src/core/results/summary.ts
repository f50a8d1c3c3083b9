import { count, percent, ratio } from '../format';
import { computeFigures, type Figures } from './figures';
import { asSet, judgeFor, withCalibration, type JudgedRow } from './outcome';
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
  const calibration = hasScores
    ? effectOf(header, alone, judged === alone ? withCalibration(header, alone) : judged)
    : null;
  return { judged, figures: computeFigures(header.labels, judged), calibration };
}

function effectOf(
  { labels, settings }: RunHeader,
  before: JudgedRow[],
  after: JudgedRow[],
): CalibrationEffect {
  const headline = (judged: JudgedRow[]) => {
    const { accuracy, macroF1 } = computeFigures(labels, judged);
    return { accuracy, macroF1 };
  };
  const gains = (from: JudgedRow[], to: JudgedRow[]) =>
    to.filter(({ outcome }, i) => outcome === 'right' && from[i]!.outcome !== 'right').length;
  return {
    isOn: settings.answer.calibrate === 'batch',
    without: headline(before),
    with: headline(after),
    fixed: gains(before, after),
    broke: gains(after, before),
  };
}

export function describeCalibration({
  isOn,
  without,
  with: calibrated,
  fixed,
  broke,
}: CalibrationEffect): string {
  const [rows, others] = [count(fixed, 'row'), count(broke)];
  return isOn
    ? `Batch calibration is on. It fixed ${rows} and broke ${others}: without it, accuracy is ${percent(without.accuracy)} and macro F1 ${ratio(without.macroF1)}.`
    : `With answer.calibrate: batch, accuracy would be ${percent(calibrated.accuracy)} and macro F1 ${ratio(calibrated.macroF1)}. It would fix ${rows} and break ${others}.`;
}
