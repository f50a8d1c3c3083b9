import { fireEvent, render, screen } from '@testing-library/preact';
import { afterEach, expect, test, vi } from 'vitest';
import type { Run } from '../../src/core/runs/run';
import { RunExplorer } from '../../src/core/views/explorer';
import { keepingFocus } from '../../webview/keepFocus';
import { columnRun } from '../support/runs';
import { sent } from './host';
import { pageOf } from './resultsPage';

const data = 'text,guess,label\nfirst,b,a\nsecond,b,a\nthird,b,b\n';
const idOf = (run: Run, line: number) => run.rows.find((row) => row.line === line)!.id;
const offers = () => screen.queryAllByRole('button', { name: 'Set gold to b' });
const clickAt = (element: Element, clientY: number) => {
  fireEvent.pointerMove(window, { clientX: 10, clientY });
  fireEvent.click(element, { clientX: 10, clientY, detail: 1 });
};

afterEach(() => vi.useRealTimers());

test('a click writes only to a row that has stood still, and never twice in one place', async () => {
  const run = await columnRun(data);
  vi.useFakeTimers();
  render(pageOf(run));
  clickAt(offers()[0]!, 100);
  expect(sent).toEqual([]);
  vi.advanceTimersByTime(1000);
  clickAt(offers()[0]!, 100);
  // As if the next row had moved under the pointer.
  vi.advanceTimersByTime(5000);
  clickAt(offers()[1]!, 100);
  const correction = { kind: 'correct', runId: run.header.id, gold: 'a', label: 'b' };
  expect(sent).toEqual([{ ...correction, id: idOf(run, 2) }]);
  clickAt(offers()[1]!, 140);
  expect(sent[1]).toEqual({ ...correction, id: idOf(run, 3) });
});

test('a corrected row keeps its place until another list is chosen, and an unsaved one says so', async () => {
  const run = await columnRun(data);
  const explorer = new RunExplorer(run);
  const texts = () => [...document.querySelectorAll('.preview')].map(({ textContent }) => textContent);
  const { rerender } = render(pageOf(explorer, { query: { kind: 'mistakes' } }));
  explorer.correct(new Map([[idOf(run, 2), 'b']]));
  const state = {
    isDataUnsaved: true,
    stale: { role: 'prompt', file: 'p.prompty', isMissing: false },
  } as const;
  rerender(pageOf(explorer, { query: { kind: 'mistakes' }, ...state }));
  expect(texts()).toEqual(['first', 'second']);
  expect(document.body.textContent).toMatch(
    /Stale: the prompt has changed.*data\.csv is not saved yet.*File not saved/,
  );
  fireEvent.click(screen.getByText('Save it'));
  expect(sent).toEqual([{ kind: 'saveData' }]);
  rerender(pageOf(explorer, { query: { kind: 'all' } }));
  expect(texts()).toEqual(['second', 'first', 'third']);
});

test('a stale run offers to evaluate again, unless its file is gone', async () => {
  const explorer = new RunExplorer(await columnRun(data));
  const pageWith = (isMissing: boolean) =>
    pageOf(explorer, { stale: { role: 'source', file: '/a/data.csv', isMissing } });
  const { rerender } = render(pageWith(false));
  expect(document.body.textContent).toContain('data.csv has changed since this run. Evaluate all rows');
  rerender(pageWith(true));
  expect(document.body.textContent).toContain('data.csv was moved or deleted since this run.');
  expect(screen.queryByText('all rows')).toBeNull();
});

test('a row that has lost its gold leaves the figures, and the page says so', async () => {
  const run = await columnRun(data);
  const explorer = new RunExplorer(run);
  explorer.correct(new Map([[idOf(run, 2), null]]));
  render(pageOf(explorer));
  expect(document.body.textContent).toMatch(
    /1 without gold.*50\.0%.*leave out 1 row whose gold is now blank/,
  );
});

test.each<[string, string, (run: Run) => unknown, object?]>([
  ['in a workbook', data, (run) => (run.header.settings.data.file = 'data.xlsx')],
  ['in a compressed file', data, (run) => (run.header.settings.data.file = 'data.csv.gz')],
  ["for raters' votes", 'text,guess,label\nx,b,"[a, a, b]"\ny,b,"[b, b]"\n', () => undefined],
  ['while rows are coming in', data, () => undefined, { activity: { title: 'Evaluating' } }],
])('no correction is offered %s', async (_, text, change, state) => {
  const run = await columnRun(text);
  change(run);
  render(pageOf(run, { query: { expanded: [idOf(run, 2)] }, ...state }));
  expect([offers(), screen.queryByText('Correct in the Dataset'), screen.getByText('Cells').tagName]).toEqual(
    [[], null, 'H3'],
  );
});

test("the keyboard's focus stays in its row when the control that had it goes", async () => {
  const run = await columnRun(data);
  const explorer = new RunExplorer(run);
  const { rerender } = render(pageOf(explorer));
  const row = offers()[1]!.closest('li');
  offers()[1]!.focus();
  vi.spyOn(document, 'hasFocus').mockReturnValue(true);
  explorer.correct(new Map([[idOf(run, 3), 'b']]));
  keepingFocus(() => rerender(pageOf(explorer)));
  expect(document.activeElement!.closest('li')).toBe(row);
});
