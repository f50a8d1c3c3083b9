import type { CheckedLabelling } from '../api/label';
import { count, duration } from '../core/format';
import { describeLabelled, type Labelled } from '../core/labelling/labelAll';
import { describeShares } from '../core/labelling/shares';
import { aboutModel, describeModel } from '../core/predictors/kinds/predictorFor';
import { dollars } from '../core/runs/cost';
import { describeUsage } from '../core/runs/describe';
import { describeLabelCounts } from '../report/labelCounts';

interface Files {
  data: string;
  out: string | undefined;
}

export function labelReport(
  labelled: Labelled,
  { data, out, reading, hasLabels }: Files & CheckedLabelling,
): string {
  const { model, computed, cached, seconds, usage, spent, shares } = labelled;
  return [
    ...(out === undefined ? [] : [describeLabelled(labelled, out)]),
    ...labelled.serverNotes,
    `${data} was read as ${reading.join(', ')}.`,
    `${describeModel(model)}: ${count(computed)} computed in ${duration(seconds)}, ${count(cached)} from the cache.`,
    ...(usage ? [`${describeUsage(usage)}.`] : []),
    ...(spent === undefined ? [] : [`Cost: ${spent === null ? 'not known' : dollars(spent)}.`]),
    describeLabelCounts(labelled) + (hasLabels && !shares ? ' For an estimate of that, add --shares.' : ''),
  ].join('\n');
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
    cost: labelled.spent === undefined ? null : { spent: labelled.spent },
    measured,
    counts: Object.fromEntries(labelled.labels),
    ...(shares && { shares: Object.fromEntries(shares.byLabel), checkedRows: shares.checkedRows }),
    warnings: [...labelled.serverNotes, ...(shares?.obstacle ? [describeShares(shares)] : [])],
  };
}
