import { fireEvent, render, screen, within } from '@testing-library/preact';
import { expect, test } from 'vitest';
import type { RowQuery } from '../../src/core/views/resultsPage';
import { dataSaying, scriptedRun, type Said } from '../support/taskRuns';
import { sent } from './host';
import { pageOf } from './resultsPage';

const headline = () => screen.getByLabelText('Headline figures').textContent;
const linesOf = (table: HTMLElement) =>
  [...table.querySelectorAll('tbody tr')].map((line) =>
    [...line.children].map(({ textContent }) => textContent.replace(/[^\w .%–]/g, '').trim()),
  );
const lastQuery = () => (sent.at(-1) as { query: RowQuery }).query;
const shownRows = () =>
  [...document.body.textContent.matchAll(/row (\d) =>/g)]
    .map(([, row]) => row)
    .sort()
    .join('');

const tagged: [Said, string][] = [
  [[0.9, 0.1], 'joy'],
  [[0.4, 0.8], 'joy'],
  [[0.7, 0.3], 'joy,fear'],
  [[0.2, 0.1], '[]'],
];
const multiple = 'task: multiple\nlabels: [joy, fear]';

test('each label has its figures, which lead to the rows that miss it, and a row says what is missing or extra', async () => {
  const run = await scriptedRun(dataSaying(tagged), multiple);
  const { rerender } = render(pageOf(run));
  expect(headline()).toMatch(/^Accuracy50\.0%.*Macro F10\.400.*Micro F10\.571/);
  expect(linesOf(screen.getByText('Missed').closest('table')!)).toEqual([
    ['joy', '1.000', '0.667', '0.800', '3', '1', '0'],
    ['fear', '0.000', '0.000', '0.000', '1', '1', '1'],
  ]);
  expect(document.body.textContent).toContain('gold joy, predicted fear (missing joy; extra fear)');
  for (const [link, rows] of Object.entries({ 'fear missed: 1 row': '2', 'fear added: 1 row': '1' })) {
    fireEvent.click(screen.getByLabelText(link));
    rerender(pageOf(run, { query: lastQuery() }));
    expect(shownRows()).toBe(rows);
  }
  fireEvent.click(screen.getByText('fear in place of joy'));
  rerender(pageOf(run, { query: lastQuery() }));
  expect(shownRows()).toBe('1');
});

test('a click on the curve sends its threshold, but not on the final test', async () => {
  const { rerender } = render(
    pageOf(await scriptedRun(dataSaying(tagged), multiple), { query: { topic: 'thresholds' } }),
  );
  fireEvent.click(screen.getByLabelText('Threshold 0.3: precision 100.0%, recall 100.0%'));
  expect(sent).toEqual([{ kind: 'setThreshold', label: 'joy', threshold: 0.3 }]);

  const parts = ['dev', 'test'].flatMap((part) => tagged.map((row): [Said, ...string[]] => [...row, part]));
  const onTest = await scriptedRun(
    dataSaying(parts, ['label', 'part']),
    `data: { file: data.csv, split: { column: part } }\n${multiple}`,
    { split: 'test' },
  );
  rerender(pageOf(onTest, { query: { topic: 'thresholds' } }));
  expect(screen.getByText(/^Threshold 0.3:/).parentElement!.getAttribute('role')).toBeNull();
});

test('the share deferred stands beside the metric, and its rows are no mistakes', async () => {
  const run = await scriptedRun(dataSaying(tagged), `${multiple}\nunsure: { below: 0.6 }`);
  const { rerender } = render(pageOf(run, { query: { kind: 'deferred' } }));
  expect(headline()).toMatch(/^Accuracy100\.0%.*Deferred50\.0%.*Macro F1/);
  expect(shownRows()).toBe('12');
  expect(document.body.textContent).toContain('deferred, with the guess fear');
  rerender(pageOf(run, { query: { kind: 'mistakes' } }));
  expect(shownRows()).toBe('');
});

test('grades keep their order, and the mistakes that are farthest off come first', async () => {
  const grade = (place: number, share: number) =>
    [0, 1, 2].map((i) => (i === place ? share : (1 - share) / 2));
  const data = dataSaying([
    [grade(1, 0.9), 'low'],
    [grade(2, 0.5), 'low'],
    [grade(2, 0.9), 'high'],
    [grade(1, 0.9), 'mid'],
  ]);
  render(
    pageOf(await scriptedRun(data, 'task: graded\nlabels: [low, mid, high]'), {
      query: { kind: 'mistakes' },
    }),
  );
  expect(headline()).toMatch(/Mean absolute error0\.75075\.0% within one grade/);
  expect(document.body.textContent).toMatch(/low.*mid.*high.*row 1 =>.*row 0 =>/);
});

test('each field has its figures, which lead to its mistakes', async () => {
  const data = dataSaying(
    [
      ['{"team": "a", "order": "X1"}', 'a', 'x1'],
      ['{"team": "a", "order": null}', 'b', ''],
      ['So: {"team": "b", "order": "X3"}', 'b', ''],
      ['{"team": "b"}', 'b', 'X4'],
    ],
    ['team', 'order'],
  );
  const run = await scriptedRun(data, 'fields: { team: {}, order: { task: text } }');
  const { rerender } = render(pageOf(run));
  expect(headline()).toMatch(/^Accuracy25\.0%.*Valid JSON75\.0%/);
  expect(linesOf(screen.getByLabelText('By field')).map((cells) => cells.toSpliced(2, 1))).toEqual([
    ['team', '75.0%', '0.733', '0'],
    ['order', '50.0%', '0.500', '1'],
  ]);
  fireEvent.click(within(screen.getByLabelText('By field')).getByText('order'));
  rerender(pageOf(run, { query: lastQuery() }));
  expect(shownRows()).toBe('23');
  expect(document.body.textContent).toMatch(/\(order is wrong\)/);
});

test('each count of values leads to just its rows', async () => {
  const rows = ['x/x', 'none/', 'y/x', 'none/x', 'x/', '{"a": 1}/x'].map(
    (row) => row.split('/') as [string, string],
  );
  const run = await scriptedRun(dataSaying(rows), 'task: text');
  const { rerender } = render(pageOf(run));
  for (let line = 0; line < 5; line++) {
    fireEvent.click(screen.getByLabelText('Values').querySelectorAll('button')[line]!);
    rerender(pageOf(run, { query: lastQuery() }));
    expect(shownRows()).toBe(String(line));
  }
});
