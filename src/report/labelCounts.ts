import { count, interval, percent } from '../core/format';
import type { Labelled } from '../core/labelling/labelAll';
import { describeMeasured } from '../core/labelling/measured';
import { describeShares, plainCountWarning } from '../core/labelling/shares';
import { alignTable } from './columns';

/** What a labelled file's labels come to, as plain text. A count is never shown as a share, unless it is corrected. */
export function describeLabelCounts({ labels, shares, measured }: Labelled): string {
  const given = new Map(labels);
  const estimates = (shares?.obstacle ? undefined : shares?.byLabel)
    ?.toSorted((a, b) => b[1].estimate! - a[1].estimate!)
    .map(([name, share]) => [
      name,
      count(given.get(name) ?? 0),
      percent(share.estimate),
      interval(share.interval!),
    ]);
  const table = alignTable({
    header: ['Label', 'Rows given it', ...(estimates ? ['Estimated true share', '95% interval'] : [])],
    rows: estimates ?? labels.map(([name, rows]) => [name, count(rows)]),
    alignment: 'lr',
  });
  return [describeMeasured(measured), '', table, shares ? describeShares(shares) : plainCountWarning].join(
    '\n',
  );
}
