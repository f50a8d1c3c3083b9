import { fireEvent, render, screen } from '@testing-library/preact';
import { expect, test } from 'vitest';
import type { PreviewPageState } from '../../src/core/authoring/page';
import { PreviewPage } from '../../webview/preview/PreviewPage';
import { columnRun } from '../support/runs';
import { sent } from './host';
import { pageOf } from './resultsPage';

const data = 'text,lang,guess,label\nx,en,a,b\ny,en,a,a\n';

test('a cancelled sample says that it is one, and can be continued as one', async () => {
  const run = await columnRun(data);
  run.header.subset = 'sample';
  render(pageOf({ ...run, ending: { ...run.ending!, status: 'cancelled' } }));
  screen.getByText('Accuracy on a sample so far');
  fireEvent.click(screen.getByText('Continue Sample'));
  fireEvent.click(screen.getByText('Evaluate All'));
  expect(sent).toEqual([{ kind: 'evaluateSubset', subset: 'sample' }, { kind: 'evaluate' }]);
});

test('so can one that was cancelled before its first row, and a finished one has nothing to continue', async () => {
  const run = await columnRun(data);
  const { rerender } = render(pageOf(run, { run: undefined, subset: 'sample' }));
  screen.getByText('Continue Sample');
  rerender(pageOf(run, { subset: 'sample' }));
  expect(screen.queryByText('Continue Sample')).toBeNull();
});

test('the page names the part of the file that it is on', async () => {
  render(pageOf(await columnRun(data, 'data: { file: data.csv, where: { lang: en } }')));
  screen.getByText('data.csv (lang: en)');
});

test('the preview offers each dataset, and every press of Next asks for one more row', () => {
  const state: PreviewPageState = {
    page: 'preview',
    title: 'p',
    isOutdated: false,
    problems: [],
    canTry: true,
    bookmark: { file: 'p.prompty', choice: { number: 1 } },
    preview: {
      dataFile: 'a.csv',
      datasets: { names: ['a.csv', 'b.csv'], index: 0 },
      line: 2,
      number: 1,
      total: 9,
      isEvaluated: true,
      turns: [],
      tokens: { all: 0, shared: 0 },
    },
  };
  render(<PreviewPage state={state} />);
  for (const text of ['Next', 'Next', 'b.csv']) fireEvent.click(screen.getByText(text));
  expect(sent).toEqual([
    { kind: 'step', by: 1 },
    { kind: 'step', by: 1 },
    { kind: 'showDataset', index: 1 },
  ]);
});
