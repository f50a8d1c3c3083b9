import { fireEvent, render, screen } from '@testing-library/preact';
import { expect, test } from 'vitest';
import { columnRun } from '../support/runs';
import { sent } from './host';
import { pageOf } from './resultsPage';

test("a row's text stays text, and its link asks for that row", async () => {
  const run = await columnRun('text,guess,label\n<b>bold</b>,a,b\nplain,a,a\n');
  render(pageOf(run));
  expect(screen.getByText('<b>bold</b>').children).toHaveLength(0);
  fireEvent.click(screen.getByText('data.csv:2'));
  expect(sent).toEqual([{ kind: 'openRow', id: run.rows.find(({ line }) => line === 2)!.id }]);
});
