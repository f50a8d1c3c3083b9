import type { CheckedLabelling } from '../api/label';
import { count, duration, interval, percent } from '../core/format';
import { describeLabelled, type Labelled } from '../core/labelling/labelAll';
import { describeMeasured } from '../core/labelling/measured';
import { describeShares, plainCountWarning } from '../core/labelling/shares';
import { aboutModel, describeModel } from '../core/predictors/kinds/predictorFor';
import { describeUsage } from '../core/runs/describe';
import { alignColumns, shorten } from './columns';

interface Files {
  data: string;
  out: string | undefined;
}

export function labelReport(
  labelled: Labelled,
  { data, out, reading, hasLabels }: Files & CheckedLabelling,
): string {
  const { model, computed, cached, seconds, usage, shares } = labelled;
  const advice = hasLabels
    ? `${plainCountWarning} For an estimate of that, add --shares.`
    : plainCountWarning;
  return [
    ...(out === undefined ? [] : [describeLabelled(labelled, out)]),
    ...labelled.serverNotes,
    `${data} was read as ${reading.join(', ')}.`,
    `${describeModel(model)}: ${count(computed)} computed in ${duration(seconds)}, ${count(cached)} from the cache.`,
    ...(usage ? [`${describeUsage(usage)}.`] : []),
    describeMeasured(labelled.measured),
    '',
    alignColumns(tableOf(labelled), 'lr'),
    shares ? describeShares(shares) : advice,
  ].join('\n');
}

function tableOf({ labels, shares }: Labelled): string[][] {
  if (!shares || shares.obstacle)
    return [['Label', 'Rows given it'], ...labels.map(([name, rows]) => [shorten(name, 40), count(rows)])];
  const given = new Map(labels);
  return [
    ['Label', 'Rows given it', 'Estimated true share', '95% interval'],
    ...shares.byLabel
      .toSorted((a, b) => b[1].estimate! - a[1].estimate!)
      .map(([name, share]) => [
        shorten(name, 40),
        count(given.get(name) ?? 0),
        percent(share.estimate),
        interval(share.interval!),
      ]),
  ];
}

export function labelJson(labelled: Labelled, { data, out }: Files) {
  const { model, done, withoutText, unparsed, failed, deferred, computed, measured, shares } = labelled;
  return {
    data,
    out: out ?? null,
    model: model.name,
    ...aboutModel(model).fields,
    rows: labelled.rows.length,
    labelled: done,
    withoutText,
    unparsed,
    failed,
    deferred,
    computed,
    rowsPerSecond: computed ? computed / labelled.seconds : null,
    usage: labelled.usage ?? null,
    measured,
    counts: Object.fromEntries(labelled.labels),
    ...(shares && { shares: Object.fromEntries(shares.byLabel), checkedRows: shares.checkedRows }),
    warnings: [...labelled.serverNotes, ...(shares?.obstacle ? [describeShares(shares)] : [])],
  };
}
