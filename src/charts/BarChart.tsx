import type { ComponentChildren } from 'preact';
import { percent } from '../core/format';
import { colours } from './palette';

export interface Bar {
  name: ComponentChildren;
  share: number | null;
  /** Drawn as a whisker. */
  reach?: [number, number] | null;
  note?: string;
  isBad?: boolean;
}

export interface BarChartProps {
  title: string;
  bars: Bar[];
  isBad?: boolean;
  /** By default, as a percentage. */
  format?: (share: number | null) => string;
  /** Drawn as a line across every bar. */
  mark?: number | null;
}

/** Shares, on a track from 0 to 100%. A kappa below 0 is drawn at 0. */
export function BarChart({ title, bars, isBad, mark, format = percent }: BarChartProps) {
  const columns = 'fit-content(54%) minmax(60px, 1fr) auto auto';
  return (
    <figure class="chart" style={{ margin: 0 }}>
      <figcaption>{title}</figcaption>
      <div
        role="table"
        aria-label={title}
        style={{ display: 'grid', gridTemplateColumns: columns, alignItems: 'center', rowGap: 3 }}
      >
        {bars.map(({ name, share, reach, note, isBad: isOwnBad = isBad }) => (
          <div role="row" style={{ display: 'contents' }}>
            <span
              role="rowheader"
              dir="auto"
              style={{ overflowWrap: 'anywhere', paddingRight: 10, lineHeight: 1.25 }}
            >
              {name}
            </span>
            <Track share={share} reach={reach} isBad={isOwnBad} mark={mark} />
            <span role="cell" style={{ paddingLeft: 10, textAlign: 'right' }}>
              {format(share)}
            </span>
            <span role="cell" class="quiet" style={{ paddingLeft: note ? 10 : 0, textAlign: 'right' }}>
              {note}
            </span>
          </div>
        ))}
      </div>
    </figure>
  );
}

function Track({
  share,
  reach,
  isBad,
  mark,
}: Pick<Bar, 'share' | 'reach'> & Pick<BarChartProps, 'isBad' | 'mark'>) {
  const at = (value: number) => `${(100 * Math.max(0, value)).toFixed(2)}%`;
  return (
    <svg aria-hidden width="100%" height="14" stroke="currentColor" style={{ overflow: 'visible' }}>
      <rect
        y="2"
        width="100%"
        height="10"
        rx="2"
        stroke="none"
        opacity="0.5"
        style={{ fill: colours.faint }}
      />
      <rect
        y="2"
        width={at(share ?? 0)}
        height="10"
        rx="2"
        stroke="none"
        opacity="0.75"
        style={{ fill: isBad ? colours.wrong : colours.right }}
      />
      {reach && <line x1={at(reach[0])} x2={at(reach[1])} y1="7" y2="7" />}
      {reach?.map((end) => (
        <line x1={at(end)} x2={at(end)} y1="4" y2="10" />
      ))}
      {typeof mark === 'number' && (
        <line x1={at(mark)} x2={at(mark)} y1="-2" y2="16" stroke-dasharray="2 2" opacity="0.7" />
      )}
    </svg>
  );
}
