import { act, fireEvent, render, screen } from '@testing-library/preact';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { FromLabelRowsPage, LabelRowsView } from '../../src/core/labelRows/page';
import type { TaskShape } from '../../src/core/tasks/task';
import { LabelRowsPage } from '../../webview/labelRows/LabelRowsPage';
import { sent } from './host';

const labelsOf = (...names: string[]) => names.map((name) => ({ name, answers: [name] }));
const rowsOf = (...texts: string[]) => texts.map((key) => ({ key, line: 2, cells: [key], goldCells: [''] }));

function page(changes: Partial<LabelRowsView> = {}, handled = 0) {
  const view: LabelRowsView = {
    destination: 'd',
    file: 'd.csv',
    shape: { labels: labelsOf('a', 'b') },
    columns: ['text'],
    goldColumns: ['label'],
    isColumnNew: false,
    upcoming: rowsOf('one', 'two', 'three', 'four'),
    steps: [],
    total: 4,
    labelled: 0,
    skipped: 0,
    unsaved: 0,
    outlook: [],
    ...changes,
  };
  const bookmark = { prompt: 'p', index: 0 };
  return <LabelRowsPage state={{ page: 'labelRows', bookmark, handled, view, problems: [], refusals: [] }} />;
}

const press = (...keys: string[]) => keys.forEach((key) => fireEvent.keyDown(document.body, { key }));
const acts = () => (sent as FromLabelRowsPage[]).filter((message) => message.kind === 'act');
const actions = () => acts().map(({ action: { kind, row, gold } }) => `${kind} ${row.key} ${gold ?? 'skip'}`);
const shown = () => screen.getByLabelText('Row').querySelector('dd')?.textContent;

test('keys move on without waiting, each names its row, and a late state does not go back', () => {
  const { rerender } = render(page());
  press('1', 'ArrowRight', '2', 'ArrowLeft', '1');
  expect(actions()).toEqual(['step one a', 'step two skip', 'step three b', 'undo three b', 'step three a']);
  expect(shown()).toBe('four');
  expect(screen.getByRole('status').textContent).toBe('0 of 4 rows labelled');
  rerender(page({ upcoming: rowsOf('two', 'three', 'four'), labelled: 1 }, acts()[0]!.number));
  expect([shown(), screen.getByRole('status').textContent]).toEqual(['four', '1 of 4 rows labelled']);
});

test('a held key, a shortcut and a double click label no further row', () => {
  render(page());
  fireEvent.keyDown(document.body, { key: '1', repeat: true });
  fireEvent.keyDown(document.body, { key: '1', ctrlKey: true });
  for (const detail of [1, 2]) fireEvent.click(screen.getByRole('button', { name: 'b' }), { detail });
  expect(actions()).toEqual(['step one b']);
});

test('a key that was meant for a row that has just gone does not label the next', () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  render(page()).rerender(page({ upcoming: rowsOf('two') }));
  press('1');
  vi.advanceTimersByTime(1000);
  press('2');
  expect(actions()).toEqual(['step two b']);
});

test('the page says so while the extension does not answer', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const { rerender } = render(page());
  press('1', '2');
  await act(() => void vi.advanceTimersByTime(5000));
  expect(screen.getByRole('alert').textContent).toContain('has not saved your last 2 choices');
  rerender(page({ upcoming: rowsOf('three') }, acts()[1]!.number));
  expect(screen.queryByRole('alert')).toBeNull();
});

test('several labels are switched by their keys, and saved by Enter', () => {
  render(page({ shape: { task: 'multiple', labels: labelsOf('a', 'b', 'c') } }));
  press('3', '2', '1', '2', 'Enter', 'Enter');
  expect(actions()).toEqual(['step one ["a","c"]', 'step two []']);
});

test('among many labels, Enter takes the closest to what was typed', () => {
  const names = Array.from({ length: 77 }, (_, i) => `card ${76 - i}`);
  render(page({ shape: { labels: labelsOf(...names) } }));
  const search = screen.getByLabelText<HTMLInputElement>('Find a label');
  fireEvent.keyDown(search, { key: 'Enter' });
  fireEvent.input(search, { target: { value: 'Card 1' } });
  for (const key of ['ArrowLeft', 'ArrowRight', 'Enter']) fireEvent.keyDown(search, { key });
  expect([actions(), search.value]).toEqual([['step one card 1'], '']);
});

test('a field starts with no label, and must be given one', () => {
  const shape: TaskShape = {
    task: 'fields',
    labels: [],
    fields: [{ name: 'team', task: 'single', labels: labelsOf('a', 'b'), columns: ['team'] }],
  };
  const { container } = render(page({ shape }));
  press('Enter');
  fireEvent(
    Object.assign(container.querySelector('vscode-dropdown')!, { selectedIndex: 2 }),
    new Event('change'),
  );
  press('Enter');
  expect(actions()).toEqual(['step one {"team":"b"}']);
});

test('a row is text, and the end says what is left', () => {
  const { rerender } = render(page({ upcoming: rowsOf('<img src=x>') }));
  expect(shown()).toBe('<img src=x>');
  rerender(page({ upcoming: [], labelled: 3, skipped: 1 }));
  expect(screen.getByLabelText('Row').textContent).toBe(
    'Every row has gold, apart from the 1 that you skipped.',
  );
});
