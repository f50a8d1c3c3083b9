import type { Comparison } from '../comparison/compare';
import { describeChange } from '../comparison/describe';
import { count, dateAndTime } from '../format';
import { describeHeadline, describeModel, describeSample } from '../runs/describe';
import { describeDataset } from '../runs/listing';
import type { RunSummary } from '../runs/run';

/** What fits an editor 400 pixels wide. A CodeLens neither wraps nor scrolls. */
export const longestLensTitle = 54;
const shortestName = 12;

export interface LensFacts {
  /** What has changed since the run. */
  stale?: string;
  change?: Comparison;
  /** Whether the prompt has other datasets. */
  isOneOfSeveral: boolean;
}

/** A result in the fullest wording that fits. No wording drops that it is stale or a sample, and the tooltip has all. */
export function describeInLens(
  run: RunSummary,
  { stale, change, isOneOfSeveral }: LensFacts,
): { title: string; tooltip: string } {
  const { header, ending } = run;
  const name = describeDataset(header);
  const rows = describeSample(header) ?? count(ending!.headline.rows, 'row');
  const bare = describeHeadline(run, header.subset ? 'a sample' : '');
  const wordings = stale
    ? [`${bare}, stale: ${stale}`, `${bare}, stale`]
    : change
      ? [`${bare}, ${describeChange(change)}`, `${bare}, ${describeChange(change, '')}`, bare]
      : [
          ...(isOneOfSeveral || header.subset ? [] : [describeHeadline(run, `${rows} of ${name}`)]),
          describeHeadline(run, rows),
          bare,
        ];
  const room = longestLensTitle - (isOneOfSeveral ? name.length + 2 : 0);
  const result = wordings.find(({ length }) => length <= room) ?? wordings.at(-1)!;
  // A name's end is what tells two parts of a file apart.
  const kept = Math.max(shortestName, longestLensTitle - result.length - 2);
  const shortName = name.length > kept ? `…${name.slice(1 - kept)}` : name;
  return {
    title: isOneOfSeveral ? `${shortName}: ${result}` : result,
    tooltip: [
      `Accuracy on ${rows} of ${name}, with its 95% interval: ${describeHeadline(run, '')}.`,
      stale && `Stale: ${stale}.`,
      change && `Change in points: ${describeChange(change)}.`,
      `${describeModel(header.model)}, ${dateAndTime(header.started)}. Click to open the results.`,
    ]
      .filter(Boolean)
      .join('\n'),
  };
}
