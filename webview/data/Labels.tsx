import { useState } from 'preact/hooks';
import { count, percent } from '../../src/core/format';
import { isRare, unlabelledKinds } from '../../src/core/inspection/describe';
import type { Inspection } from '../../src/core/inspection/inspect';
import { RowList, type Source } from './RowList';

/** Each label's share, and the rows that have none. Every count unfolds its rows. */
export function Labels({
  inspection: { labels, labelled: total, unlabelled },
  source,
}: {
  inspection: Inspection;
  source: Source;
}) {
  const most = Math.max(1, ...labels.map(({ rows }) => rows.total));
  return (
    <section>
      <h2>Labels</h2>
      {labels.length > 0 && (
        <div class="scrolls">
          <table class="bars" aria-label="Label distribution">
            {labels.map((label) => (
              <Label key={label.name} {...{ label, total, most, source }} />
            ))}
          </table>
        </div>
      )}
      {unlabelledKinds.map(
        ([kind, title]) =>
          unlabelled[kind].total > 0 && (
            <details key={kind} open={kind === 'wrongGold'}>
              <summary>
                {title} ({count(unlabelled[kind].total)})
              </summary>
              <RowList rows={unlabelled[kind]} label={title} source={source} />
            </details>
          ),
      )}
    </section>
  );
}

interface LabelProps {
  label: Inspection['labels'][number];
  total: number;
  most: number;
  source: Source;
}

function Label({ label, total, most, source }: LabelProps) {
  const [isOpen, setOpen] = useState(false);
  const { name, rows } = label;
  const title = `Rows labelled ${name}`;
  return (
    <tbody>
      <tr>
        <th scope="row" title={name}>
          <bdi>{name}</bdi>
        </th>
        <td class="track">
          <div style={{ width: `${(100 * rows.total) / most}%` }} />
        </td>
        <td>
          {rows.total === 0 ? (
            0
          ) : (
            <button
              class="link unfolds"
              aria-label={`${count(rows.total, 'row')} labelled ${name}`}
              aria-expanded={isOpen}
              onClick={() => setOpen(!isOpen)}
            >
              {count(rows.total)}
            </button>
          )}
        </td>
        <td class="quiet">{percent(total ? rows.total / total : null)}</td>
        <td class="quiet">{isRare(label) && 'rare'}</td>
      </tr>
      {isOpen && rows.total > 0 && (
        <tr>
          <td class="unfolded" colSpan={5}>
            <RowList rows={rows} label={title} source={source} />
          </td>
        </tr>
      )}
    </tbody>
  );
}
