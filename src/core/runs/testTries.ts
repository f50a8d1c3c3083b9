import { hash } from '../data/hash';
import { isPrompted } from '../predictors/kinds/predictorFor';
import type { DatasetSettings } from '../settings/datasetSchema';
import { isSameDataset } from './listing';
import type { RunHeader, RunSummary } from './run';

// Each prompt that is tried on the test part is a chance to choose by it, so runs keep count.

/** Equal for two runs that would answer alike. The device is no choice of prompt. */
function keyOf({ prompt, model, settings }: RunHeader): string {
  const identity = JSON.stringify(model, (key, value: unknown) =>
    key === 'device' || key === 'engine' ? undefined : value,
  );
  return hash(isPrompted(model) ? prompt.fingerprint : '', identity, JSON.stringify(settings.answer));
}

/** A run with no split saw the test rows too, and so did one on a dev part that was drawn in another way. */
function maySeeTestRows(
  { split, settings: { data } }: RunHeader,
  { settings: { data: now } }: RunHeader,
): boolean {
  const drawOf = ({ split, group, text }: DatasetSettings) =>
    JSON.stringify(split?.column ?? [split?.seed, group ?? text?.toSorted()]);
  return (
    split !== 'dev' ||
    drawOf(data) !== drawOf(now) ||
    (data.split?.dev ?? 0) + (now.split?.test ?? 0) > 1 + 1e-9
  );
}

/** Each run passes on the keys that it knew, so the count outlives the removal of older runs. */
export function triesOnTest(header: RunHeader, earlier: readonly RunSummary[]): string[] {
  const keys = earlier
    .filter(
      (run) =>
        maySeeTestRows(run.header, header) &&
        run.ending?.headline.rows !== 0 &&
        isSameDataset(run.header, header),
    )
    .flatMap((run) => [...(run.header.triedOnTest ?? []), keyOf(run.header)]);
  return [...new Set([...keys, keyOf(header)])];
}
