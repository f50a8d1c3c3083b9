import { count } from '../format';
import type { JudgedRow } from '../runs/judge';
import { describeDataset } from '../runs/listing';
import type { RowOutcome, RunOutcomes } from '../runs/outcome';
import { metricTitle } from '../tasks/metricNames';
import { compareRuns, type Comparison } from './compare';
import { whyNoVerdict } from './describe';
import { asEarlierRun, type SavedRun } from './savedOutcomes';

/** One dataset, against its saved outcomes. */
export interface NoWorseCheck {
  dataset: string;
  /** Absent for a saved dataset that is no longer evaluated. */
  run?: RunOutcomes<JudgedRow>;
  savedModel?: string;
  savedRows?: number;
  comparison?: Comparison;
  /** Rows that were right, and are not now. */
  broke: JudgedRow[];
  /** Why it misses the gate. Absent if it passes. */
  fault?: string;
}

// On fewer of the saved rows, "not clearly worse" would say little.
const leastPairedShare = 0.5;

const saveAgain = 'If you intended this change, save the outcomes again.';

/** Datasets go together by name. If one on each side is left over, it was renamed. */
export function checkNoWorse(saved: SavedRun[], runs: RunOutcomes<JudgedRow>[]): NoWorseCheck[] {
  const names = runs.map(({ header }) => describeDataset(header));
  const left = saved.filter(({ dataset }) => !names.includes(dataset));
  const isRenamed = left.length === 1 && saved.length === runs.length;
  const checks = runs.map((run, i): NoWorseCheck => {
    const dataset = names[i]!;
    const earlier = saved.find((one) => one.dataset === dataset) ?? (isRenamed ? left[0] : undefined);
    if (!earlier)
      return { dataset, run, broke: [], fault: `The file has no outcomes for this dataset. ${saveAgain}` };
    return {
      dataset,
      run,
      savedModel: earlier.model,
      savedRows: earlier.rows.length,
      ...against(earlier, run),
    };
  });
  const fault = `This dataset was saved, and is no longer evaluated. ${saveAgain}`;
  return [...checks, ...(isRenamed ? [] : left.map(({ dataset }) => ({ dataset, broke: [], fault })))];
}

function against(
  saved: SavedRun,
  run: RunOutcomes<JudgedRow>,
): Pick<NoWorseCheck, 'comparison' | 'broke' | 'fault'> {
  const earlier = asEarlierRun(saved, run.header);
  const { comparison, pairs } = compareRuns<RowOutcome>(earlier, run);
  if (!comparison)
    return {
      broke: [],
      fault: `Too few rows pair for a comparison. ${whyNoVerdict(pairs.length, earlier.header, run.header)} ${saveAgain}`,
    };
  if (pairs.length < leastPairedShare * saved.rows.length)
    return {
      broke: [],
      fault: `Too few rows pair: only ${count(pairs.length)} of the ${count(saved.rows.length)} saved rows are in this run, and the gate needs half. ${saveAgain}`,
    };
  const broke = pairs.flatMap(({ change, second }) => (change === 'broke' ? (second as JudgedRow) : []));
  const failed = run.outcomes.filter(({ outcome }) => outcome === 'failed').length;
  const fault = failed
    ? `${count(failed, 'row')} failed, so the result is not known. Evaluate again.`
    : comparison.verdict === 'worse'
      ? `${metricTitle(comparison.metric)} is clearly worse.`
      : undefined;
  return { comparison, broke, fault };
}
