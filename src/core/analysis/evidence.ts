import type { StabilityCheck } from '../runs/further';
import type { Run } from '../runs/run';
import type { Summary } from '../runs/summary';
import { ratersOf, type RatersReport } from './raters';
import { sliceByName, slicesOf, type Slicing } from './slices';
import { stabilityOf, type ChangeEffect } from './stability';

/** What a reviewer asks of a run beyond its headline. Each part is there only where it applies. */
export interface RunEvidence {
  raters?: RatersReport;
  slicings: Slicing[];
  stability?: { effects: ChangeEffect[]; skipped: StabilityCheck['skipped'] };
}

/** `by` names the columns to slice by. It throws if the run lacks one. */
export function evidenceOf(
  run: Run,
  summary: Pick<Summary, 'judged' | 'fitted'>,
  by: string[] = [],
): RunEvidence {
  const effects = stabilityOf(run, summary);
  const columns = by.map((name) => sliceByName(run.header, name));
  return {
    raters: ratersOf(run, summary),
    slicings: columns.length ? slicesOf(run.header, summary.judged, columns) : [],
    stability: effects && { effects, skipped: run.ending!.stability!.skipped },
  };
}
