import { sum } from 'd3-array';
import { percent } from '../format';
import type { JudgedRow } from '../runs/judge';
import { asAnswered } from '../tasks/deferring';
import { taskFor } from '../tasks/kinds/taskFor';
import { accuracyIntervalOf } from '../tasks/measure';
import type { TaskShape } from '../tasks/task';

/** The rows with a confidence above `range[0]`, and up to `range[1]`. */
interface ReliabilityBin {
  range: [number, number];
  rows: number;
  confidence: number;
  accuracy: number;
  interval: [number, number];
}

/** What happens if only the rows above a confidence are handled. */
export interface Cut {
  above: number;
  rows: number;
  /** Of all rows, those without a confidence included. */
  coverage: number;
  accuracy: number;
  interval: [number, number];
}

export interface ConfidenceReport {
  bins: ReliabilityBin[];
  /** The mean gap between confidence and accuracy, over the bins by their rows. */
  calibrationError: number;
  /** From the most confident rows to all that have a confidence. */
  curve: Pick<Cut, 'coverage' | 'accuracy'>[];
  cuts: Cut[];
}

const bins = 10;
const cutsAt = [0.99, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5];
const curvePoints = 50;
// With fewer rows than this, a point of the curve is mostly luck.
const leastCurveRows = 10;

type Rated = Pick<JudgedRow, 'confidence' | 'outcome' | 'group'>;

/** Deferred rows count as they would have been answered, since this is how `unsure` is chosen. */
export function confidenceOf(header: TaskShape, judged: readonly JudgedRow[]): ConfidenceReport | undefined {
  const task = taskFor(header);
  return confidenceReport(judged.map((one) => asAnswered(task, one)));
}

/** Undefined if no row has a confidence. */
export function confidenceReport(judged: readonly Rated[]): ConfidenceReport | undefined {
  const total = judged.length;
  const rated = judged
    .filter(({ confidence }) => confidence !== null)
    .sort((a, b) => b.confidence! - a.confidence!);
  if (rated.length === 0) return undefined;
  const figuresOf = (some: Rated[]) => {
    const right = some.filter(({ outcome }) => outcome === 'right').length;
    return {
      rows: some.length,
      accuracy: right / some.length,
      interval: accuracyIntervalOf(some) ?? ([0, 1] as [number, number]),
    };
  };

  const filled = Array.from({ length: bins }, (_, i): [number, number] => [i / bins, (i + 1) / bins]).flatMap(
    (range) => {
      const some = rated.filter(({ confidence }) => isWithin(confidence, range));
      const confidence = sum(some, (one) => one.confidence!) / some.length;
      return some.length ? { range, confidence, ...figuresOf(some) } : [];
    },
  );
  const cuts = cutsAt
    .map((above) => ({ above, ...figuresOf(rated.filter(({ confidence }) => confidence! > above)) }))
    .filter(({ rows }, i, all) => rows > (all[i - 1]?.rows ?? 0))
    .map((cut) => ({ ...cut, coverage: cut.rows / total }));

  const curve: ConfidenceReport['curve'] = [];
  let [right, next] = [0, leastCurveRows];
  rated.forEach(({ outcome, confidence }, i) => {
    right += Number(outcome === 'right');
    // No threshold can part rows of equal confidence.
    const following = rated[i + 1];
    if (following && (i + 1 < next || following.confidence === confidence)) return;
    curve.push({ coverage: (i + 1) / total, accuracy: right / (i + 1) });
    next = i + 1 + rated.length / curvePoints;
  });
  const gaps = sum(filled, ({ rows, accuracy, confidence }) => rows * Math.abs(accuracy - confidence));
  return { bins: filled, calibrationError: gaps / rated.length, curve, cuts };
}

export function isWithin(confidence: number | null, [above, upTo]: [number, number]): boolean {
  return confidence !== null && (confidence > above || above === 0) && confidence <= upTo;
}

/** The cut at 0.9, or else the strictest that keeps a tenth of the rows. */
export function describeCoverage({ cuts }: ConfidenceReport): string {
  const useful = cuts.filter(({ coverage }) => coverage >= 0.1);
  const cut = useful.find(({ above }) => above <= 0.9) ?? useful.at(-1);
  if (!cut) return 'Under a tenth of the rows have a confidence above 0.5.';
  return `${percent(cut.coverage, 0)} of the rows have a confidence above ${cut.above}, and their accuracy is ${percent(cut.accuracy, 0)}.`;
}
