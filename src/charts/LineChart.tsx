import { nice, ticks } from 'd3-array';
import { colours, marks } from './palette';

interface Point {
  x: number;
  y: number;
  /** Drawn as a whisker. */
  reach?: [number, number];
  /** Gives it a mark, with this on hover. */
  title?: string;
  /** Makes its mark a button. */
  onChoose?: () => void;
}

interface Axis {
  title: string;
  format: (value: number) => string;
  /** By default, round numbers around the points, or 0 to 1 if they are level. */
  domain?: [number, number];
  ticks?: number[];
}

export interface LineChartProps {
  title: string;
  lines: { name: string; points: Point[] }[];
  x: Axis;
  y: Axis;
  /** Draws where y equals x. */
  diagonal?: boolean;
}

const height = 170;
const margin = { left: 42, right: 16, top: 22, bottom: 36 };
// Lines' whiskers would hide each other.
const dodgeOfWhiskers = 5;

function scaleOf(axis: Axis, values: number[]) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const [low, high] = axis.domain ?? (least === most ? [0, 1] : nice(least, most, 4));
  return {
    ticks: axis.ticks ?? ticks(low, high, 4),
    share: (value: number) => (value - low) / (high - low || 1),
  };
}

/** Positions are in percent, so it fits any width with its text at full size, and needs no script. */
export function LineChart({ title, lines, x, y, diagonal }: LineChartProps) {
  const points = lines.flatMap((line) => line.points);
  const dodge = points.some(({ reach }) => reach) ? dodgeOfWhiskers : 0;
  const across = scaleOf(
    x,
    points.map((point) => point.x),
  );
  const up = scaleOf(
    y,
    points.flatMap((point) => point.reach ?? point.y),
  );
  const left = (value: number) => `${(100 * across.share(value)).toFixed(2)}%`;
  const top = (value: number) => (height * (1 - up.share(value))).toFixed(1);
  const look = (i: number) => ({
    color: colours.series[i % colours.series.length]!,
    mark: marks[i % marks.length]!,
  });
  return (
    <figure class="chart" style={{ margin: 0 }}>
      <figcaption>{title}</figcaption>
      <div style={{ padding: `${margin.top}px ${margin.right}px ${margin.bottom}px ${margin.left}px` }}>
        <svg
          role={points.some(({ onChoose }) => onChoose) ? 'group' : 'img'}
          aria-label={title}
          width="100%"
          height={height}
          fill="currentColor"
          font-size="11"
          style={{ display: 'block', overflow: 'visible' }}
        >
          <g opacity="0.75">
            <text x={-margin.left} y="-11">
              {y.title}
            </text>
            <text x="50%" y={height + 31} text-anchor="middle">
              {x.title}
            </text>
            {up.ticks.map((tick) => (
              <text x="-8" y={top(tick)} dy="0.35em" text-anchor="end">
                {y.format(tick)}
              </text>
            ))}
            {across.ticks.map((tick) => (
              <text x={left(tick)} y={height + 15} text-anchor="middle">
                {x.format(tick)}
              </text>
            ))}
          </g>
          {up.ticks.map((tick) => (
            <line x2="100%" y1={top(tick)} y2={top(tick)} style={{ stroke: colours.faint }} />
          ))}
          {diagonal && (
            <line
              x1={left(0)}
              y1={top(0)}
              x2={left(1)}
              y2={top(1)}
              stroke="currentColor"
              stroke-dasharray="3 4"
              opacity="0.6"
            />
          )}
          {lines.map((line, i) => (
            <g
              style={{ color: look(i).color }}
              transform={`translate(${dodge * (i - (lines.length - 1) / 2)})`}
            >
              {line.points.slice(1).map((point, j) => (
                <line
                  x1={left(line.points[j]!.x)}
                  y1={top(line.points[j]!.y)}
                  x2={left(point.x)}
                  y2={top(point.y)}
                  stroke="currentColor"
                  stroke-width="1.5"
                  stroke-linecap="round"
                />
              ))}
              {line.points.map(({ x: at, y: value, reach, title: about, onChoose }) => (
                <>
                  {reach && (
                    <line
                      x1={left(at)}
                      x2={left(at)}
                      y1={top(reach[0])}
                      y2={top(reach[1])}
                      stroke="currentColor"
                      stroke-width="3"
                      opacity="0.35"
                    />
                  )}
                  {(about !== undefined || line.points.length === 1) && (
                    <text
                      x={left(at)}
                      y={top(value)}
                      fill="currentColor"
                      text-anchor="middle"
                      dominant-baseline="central"
                      style={{ cursor: onChoose ? 'pointer' : 'default' }}
                      {...(onChoose && {
                        role: 'button',
                        tabindex: 0,
                        'aria-label': about,
                        onClick: onChoose,
                        onKeyDown: ({ key }: KeyboardEvent) => (key === 'Enter' || key === ' ') && onChoose(),
                      })}
                    >
                      <title>{about}</title>
                      {look(i).mark}
                    </text>
                  )}
                </>
              ))}
            </g>
          ))}
        </svg>
      </div>
      {lines.length > 1 && (
        <div style={{ display: 'flex', flexWrap: 'wrap', gap: '0 14px', overflowWrap: 'anywhere' }}>
          {lines.map(({ name }, i) => (
            <span>
              <span style={{ color: look(i).color }}>{look(i).mark}</span> <bdi>{name}</bdi>
            </span>
          ))}
        </div>
      )}
    </figure>
  );
}
