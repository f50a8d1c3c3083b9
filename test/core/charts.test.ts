import { h } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { expect, test } from 'vitest';
import { sweepChart } from '../../src/charts/charts';
import { LineChart } from '../../src/charts/LineChart';

function accuracyTicks(accuracies: number[]): number[] {
  const points = accuracies.map((mean, x) => ({ x, mean, low: mean, high: mean }));
  const svg = renderToString(
    h(
      LineChart,
      sweepChart(
        { key: 'k', lines: [{ name: '', points }] },
        { metric: { name: 'accuracy' }, hasSeeds: false },
      ),
    ),
  );
  const ticks = [...svg.matchAll(/<text x="-8" y="([\d.]+)"[^>]*>(-?[\d.]+)%/g)];
  return ticks.sort((a, b) => Number(b[1]) - Number(a[1])).map((tick) => Number(tick[2]));
}

test.each([0, 0.5, 1])('a line that is level at %d has an axis that rises from 0% to 100%', (level) => {
  expect(accuracyTicks([level, level])).toEqual([0, 20, 40, 60, 80, 100]);
});

test('any other line has round numbers around it', () => {
  expect(accuracyTicks([0.64, 0.79])).toEqual([60, 65, 70, 75, 80]);
});
