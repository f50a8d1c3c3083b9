import { fireEvent, render, screen, within } from '@testing-library/preact';
import { expect, test } from 'vitest';
import type { Inspection } from '../../src/core/inspection/inspect';
import { DataPage } from '../../webview/data/DataPage';
import { inspected } from '../support/inspections';
import { promptText } from '../support/prompts';
import { sent } from './host';

const pairs = Array.from({ length: 140 }, (_, i) => `Text ${i >> 1},${'ab'[i % 2]!}\n`).join('');
const inspectionWith = (rows: string) =>
  inspected(
    { 'data.csv': `text,label\n${rows}\n${pairs}` },
    { prompt: promptText('data: data.csv\nlabels: [a, b, c]') },
  );
const pageOf = (inspection: Inspection) => (
  <DataPage
    state={{
      page: 'data',
      title: 'd',
      canChooseGold: false,
      isReading: false,
      inspections: [inspection],
      problems: inspection.faults,
    }}
  />
);
const linkIn = (name: string) => within(screen.getByRole('list', { name })).getByRole('button');

test('wrong, blank and rare labels lead to their rows, beside the counts', async () => {
  render(pageOf(await inspectionWith('Wrong,x\nBlank,\nRare,c')));
  expect(screen.getByRole('alert').textContent).toContain('data.csv:2 The gold value "x"');
  screen.getByRole('button', { name: '70 rows labelled a' });
  fireEvent.click(screen.getByRole('button', { name: '1 row labelled c' }));
  for (const name of ['Rows with wrong gold', 'Rows without gold', 'Rows labelled c'])
    fireEvent.click(linkIn(name));
  expect(sent).toMatchObject([2, 3, 4].map((line) => ({ kind: 'openRow', dataset: 0, row: { line } })));
});

test('conflicts past the first 50 are asked for', async () => {
  const inspection = await inspectionWith('Rare,c');
  render(pageOf(inspection));
  fireEvent.click(
    within(screen.getByText('With conflicting labels (70)').parentElement!).getByText('Show 20 more'),
  );
  expect(sent).toEqual([{ kind: 'showMore', key: inspection.repeats.conflicts.key, amount: 70 }]);
});

test('after an edit, an unfolded list stays so, and a focused link stays with its row', async () => {
  const { rerender } = render(pageOf(await inspectionWith('Wrong,x\nFirst,c\nSecond,c')));
  fireEvent.click(screen.getByRole('button', { name: '2 rows labelled c' }));
  screen.getByText('line 4').focus();
  rerender(pageOf(await inspectionWith('Second,c')));
  expect(document.activeElement).toBe(linkIn('Rows labelled c'));
  expect(document.activeElement!.parentElement!.textContent).toBe('line 2Second');
});
