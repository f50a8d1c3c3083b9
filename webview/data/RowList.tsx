import { whereIn } from '../../src/core/data/table';
import { count } from '../../src/core/format';
import type { ListedRow, Listing } from '../../src/core/inspection/listing';
import { send } from '../host';

/** One of the page's datasets. */
export interface Source {
  dataset: number;
  file: string;
}

const leastAdded = 100;

export function RowLink({
  row: { id, line },
  source: { dataset, file },
}: {
  row: ListedRow;
  source: Source;
}) {
  return (
    <button class="link" onClick={() => send({ kind: 'openRow', dataset, row: { id, line } })}>
      {whereIn(file, line)}
    </button>
  );
}

/** Nothing if the list is whole. */
export function ShowMore({ listing: { key, total, items } }: { listing: Listing<unknown> }) {
  const left = total - items.length;
  const added = Math.min(left, Math.max(leastAdded, items.length));
  return left === 0 ? null : (
    <button class="link more" onClick={() => send({ kind: 'showMore', key, amount: items.length + added })}>
      Show {added < left ? `${count(added)} of ${count(left)}` : count(left)} more
    </button>
  );
}

export function RowList({
  rows,
  label,
  source,
}: {
  rows: Listing<ListedRow>;
  label: string;
  source: Source;
}) {
  return (
    <>
      <ul class="listed-rows" aria-label={label}>
        {rows.items.map((row) => (
          <li key={row.id}>
            <RowLink row={row} source={source} />
            {row.gold !== null && <bdi title={row.gold}>{row.gold}</bdi>}
            <span class="text" dir="auto" title={row.text}>
              {row.text.trim() || '(no text)'}
            </span>
          </li>
        ))}
      </ul>
      <ShowMore listing={rows} />
    </>
  );
}
