import { sum } from 'd3-array';
import type { JudgedRow } from '../runs/judge';
import { taskOf, type RunHeader } from '../runs/run';
import { hasOneLabel } from '../tasks/task';
import { cutsOf, thresholdAt } from '../tasks/thresholds';

/** What each threshold would give for one label, on the run's rows. */
export interface Curve {
  label: string;
  /** From the highest threshold to the lowest. */
  points: { threshold: number; precision: number; recall: number }[];
  averagePrecision: number;
}

const stepOfRecall = 1 / 25;

/** The labels that can have a threshold in this run. */
export function labelsWithCurves(header: RunHeader, judged: readonly JudgedRow[]): string[] {
  if (header.subset === 'mistakes' || !judged.some(({ probabilities }) => probabilities)) return [];
  return hasOneLabel(header)
    ? [header.settings.positive ?? []].flat()
    : header.labels.map(({ name }) => name);
}

/** Undefined if no row has the label. */
export function curveOf(header: RunHeader, judged: readonly JudgedRow[], label: string): Curve | undefined {
  const [task, place] = [taskOf(header), header.labels.findIndex(({ name }) => name === label)];
  const cuts = cutsOf(
    judged.map(({ gold, probabilities, isUnread }) => ({
      probability: isUnread ? null : (probabilities?.[place] ?? null),
      isPositive: task.classesOf(gold).includes(label),
    })),
  );
  if (cuts.length === 0) return undefined;
  const gainAt = (i: number) => cuts[i]!.recall - (cuts[i - 1]?.recall ?? 0);
  // A threshold that finds no more rows than the one above it, or is as precise as the one below it, is never the one to choose.
  const corners = cuts.filter((cut, i) => gainAt(i) > 0 && cut.precision > (cuts[i + 1]?.precision ?? 0));
  const stepOf = (i: number) => Math.floor(corners[i]!.recall / stepOfRecall + 1e-9);
  const shown = corners.filter((_, i) => i === 0 || i === corners.length - 1 || stepOf(i) > stepOf(i - 1));
  return {
    label,
    points: shown.map((cut) => ({
      threshold: thresholdAt(cut),
      precision: cut.precision,
      recall: cut.recall,
    })),
    averagePrecision: sum(cuts, ({ precision }, i) => precision * gainAt(i)),
  };
}
