import { fireEvent, render, screen } from '@testing-library/preact';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { outcomesOnly, type RunOutcomes } from '../../src/core/runs/outcome';
import { failuresAmong } from '../../src/core/studies/failures';
import type { StudyPageState } from '../../src/core/studies/page';
import { rank } from '../../src/core/studies/ranking';
import { viewRanking } from '../../src/core/studies/view';
import { StudyPage } from '../../webview/study/StudyPage';
import { columnRun } from '../support/runs';
import { dataSaying, scriptedRun } from '../support/taskRuns';
import { sent } from './host';

afterEach(() => vi.restoreAllMocks());

/** Each run is right on that many of 100 rows, and has the id `run-N`. */
async function runsOf(
  given: [vary: Record<string, string>, right: number][],
  labels = 2,
): Promise<RunOutcomes[]> {
  const mark = { id: 's', file: 's', name: 's', text: '', dataset: 'd', prompt: 'p', settings: {} };
  const runs = given.map(async ([vary, right], index) => {
    const rows = Array.from(
      { length: 100 },
      (_, i) => `text ${i},L${(i < right ? i : i + 1) % labels},L${i % labels}`,
    );
    const run = outcomesOnly(await columnRun(['text,guess,label', ...rows].join('\n')));
    return {
      ...run,
      header: { ...run.header, id: `run-${index}`, study: { ...mark, runs: given.length, index, vary } },
    };
  });
  return Promise.all(runs);
}

function pageOf(runs: RunOutcomes[], more: Partial<StudyPageState> = {}) {
  const views = { failures: failuresAmong(runs), rankings: rank(runs).map(viewRanking) };
  return <StudyPage state={{ page: 'study', title: 's', problems: [], ...views, ...more }} />;
}

const button = (name: string) => screen.getByRole('button', { name });
const twoRuns = () =>
  runsOf([
    [{ k: '1' }, 60],
    [{ k: '2' }, 80],
  ]);

test('a mean over seeds is no link, and each seed opens the figure that it shows', async () => {
  const at = (k: number, seed: number) => ({ k: String(k), 'examples.seed': String(seed) });
  render(
    pageOf(
      await runsOf([
        [at(1, 0), 40],
        [at(1, 1), 60],
        [at(2, 0), 90],
        [at(2, 1), 70],
      ]),
    ),
  );
  const table = screen.getByRole('table', { name: 'Combinations' });
  expect(table.textContent).toContain('50.0%');
  expect(
    [...table.querySelectorAll('button')].filter(({ textContent }) => /%|p =|Compare/.test(textContent)),
  ).toEqual([]);

  fireEvent.click(button('2 seeds of k 1'));
  expect(button('Open k 1, examples.seed 1').textContent).toBe('60.0%');
  for (const name of [
    'Open k 1, examples.seed 1',
    'Compare k 1, examples.seed 1 with its examples.seed 1',
    'Use k 1, examples.seed 1',
  ])
    fireEvent.click(button(name));
  expect(sent).toEqual([
    { kind: 'openRun', id: 'run-1' },
    { kind: 'compare', first: 'run-3', second: 'run-1' },
    { kind: 'useSettings', id: 'run-1' },
  ]);
  expect(screen.getAllByRole('heading', { level: 3 }).map(({ textContent }) => textContent)).toEqual([
    'k 2, examples.seed 0 only: 90.0%',
    'k 1, examples.seed 0 only: 40.0%',
  ]);
});

test('a failed run is named with its reason, and is not ranked', async () => {
  const [failed, other] = await twoRuns();
  const ending = { ...failed!.ending!, status: 'failed' as const, reason: 'It needs a key.' };
  render(pageOf([{ ...failed!, ending }, other!]));
  expect([...screen.getByRole('alert').children].map(({ textContent }) => textContent)).toEqual([
    '1 run failed: It needs a key.',
    'p, guess, k 1',
  ]);
  expect(screen.queryByText('60.0%')).toBeNull();
});

test('Use is not offered while finishing runs can reorder the lines', async () => {
  render(pageOf(await twoRuns(), { activity: { title: 'Run 3 of 3' } }));
  expect(screen.queryByText('Use')).toBeNull();
});

test('Use ignores the pointer just after its line has moved, and a second click in one place', async () => {
  const runs = await twoRuns();
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { rerender } = render(pageOf(runs));
  const use = (name: string, clientY: number) =>
    fireEvent.click(button(name), { detail: 1, clientX: 0, clientY });
  vi.advanceTimersByTime(1000);
  use('Use k 1', 100);
  use('Use k 2', 100);
  // The edit makes the study stale, and that notice pushes the table down.
  vi.spyOn(Element.prototype, 'getBoundingClientRect').mockReturnValue(new DOMRect(0, 40));
  rerender(pageOf(runs, { stale: { role: 'prompt', file: 'p.prompty', isMissing: false } }));
  use('Use k 2', 130);
  expect(sent).toEqual([{ kind: 'useSettings', id: 'run-0' }]);
  vi.advanceTimersByTime(1000);
  use('Use k 2', 130);
  expect(sent.at(-1)).toEqual({ kind: 'useSettings', id: 'run-1' });
});

test('matrices that show only some labels say so, and can show all', async () => {
  render(
    pageOf(
      await runsOf(
        [
          [{ k: '1' }, 100],
          [{ k: '2' }, 50],
        ],
        30,
      ),
    ),
  );
  const sizes = () =>
    [...document.querySelectorAll('.confusion tbody')].map(({ children }) => children.length);
  screen.getByText('These show 12 of the 30 labels: those most confused by k 2.');
  expect(sizes()).toEqual([12, 12]);
  fireEvent.click(screen.getByText('All 30'));
  expect(sizes()).toEqual([30, 30]);
  expect(screen.queryByText(/These show/)).toBeNull();
});

test('with several labels on a row, micro F1 is not said to equal accuracy', async () => {
  const data = dataSaying([
    [[0.9, 0.1], 'joy'],
    [[0.7, 0.3], 'joy,fear'],
  ]);
  const run = outcomesOnly(await scriptedRun(data, 'task: multiple\nlabels: [joy, fear]\nmetric: microF1'));
  const { study } = (await twoRuns())[0]!.header;
  render(pageOf([{ ...run, header: { ...run.header, study } }]));
  expect(button('Micro F1').title).toContain('partly right');
});
