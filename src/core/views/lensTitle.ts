import type { Comparison } from '../comparison/compare';
import { describeChange, describeVerdict } from '../comparison/describe';
import { count, dateAndTime } from '../format';
import { describeModel } from '../predictors/kinds/predictorFor';
import { describeHeadline, describeMajorityUnbeaten, describeSample, describeTries } from '../runs/describe';
import { describeDataset } from '../runs/listing';
import { isFinalTest, type RunSummary } from '../runs/run';
import { describeStaleness, type Staleness } from '../runs/staleness';
import { metricTitle } from '../tasks/metricNames';

/** What fits an editor 400 pixels wide. A CodeLens neither wraps nor scrolls. */
export const longestLensTitle = 54;
const shortestName = 12;

interface LensFacts {
  /** What has changed since the run. */
  stale?: Staleness;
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
  const rows =
    describeSample(header) ?? count(ending!.headline.rows, header.split === 'dev' ? 'dev row' : 'row');
  const { metric } = ending!.headline;
  const bare = describeHeadline(run, header.subset ? 'a sample' : '');
  const unbeaten = describeMajorityUnbeaten(header, metric);
  const isTest = isFinalTest(header);
  const wordings = stale
    ? [`${bare}, stale: ${describeStaleness(stale)}`, `${bare}, stale`]
    : change && !isTest
      ? [`${bare}, ${describeChange(change)}`, `${bare}, ${describeChange(change, '')}`, bare]
      : [
          ...(unbeaten
            ? [`${bare}, no better than always ${metric.ofMajority!.label}`, `${bare}, ≤ majority`]
            : []),
          ...(isOneOfSeveral || isTest || header.subset ? [] : [describeHeadline(run, `${rows} of ${name}`)]),
          describeHeadline(run, rows),
          bare,
        ];
  const prefix = isTest ? 'Test: ' : '';
  const room = longestLensTitle - prefix.length - (isOneOfSeveral ? name.length + 2 : 0);
  const result = prefix + (wordings.find(({ length }) => length <= room) ?? wordings.at(-1)!);
  // A name's end is what tells two parts of a file apart.
  const kept = Math.max(shortestName, longestLensTitle - result.length - 2);
  const shortName = name.length > kept ? `…${name.slice(1 - kept)}` : name;
  return {
    title: isOneOfSeveral ? `${shortName}: ${result}` : result,
    tooltip: [
      `${metricTitle(metric)} on ${[rows, isTest ? 'the test part' : [], name].flat().join(' of ')}, with its 95% interval: ${describeHeadline(run, '')}.`,
      unbeaten,
      change?.recallFalls.length && `${describeVerdict(change)}.`,
      describeTries(header),
      stale && `Stale: ${describeStaleness(stale)}.`,
      change && `Change${change.metric.name === 'accuracy' ? ' in points' : ''}: ${describeChange(change)}.`,
      `${describeModel(header.model)}, ${dateAndTime(header.started)}. Click to open the results.`,
    ]
      .filter(Boolean)
      .join('\n'),
  };
}
