import { fireEvent, render, screen } from '@testing-library/preact';
import { expect, test } from 'vitest';
import { withRareFound, withRareLost } from '../support/guesses';
import { columnRun } from '../support/runs';
import { sent } from './host';
import { pageOf } from './resultsPage';

const headline = () => screen.getByLabelText('Headline figures').textContent;

test('the metric leads, and the headline says when the commonest label would do as well', async () => {
  const { rerender } = render(pageOf(await columnRun(withRareFound, 'data: data.csv\nmetric: macroF1')));
  expect(headline()).toMatch(/^Macro F10\.77\d95% interval 0\.\d+–0\.\d+.*Accuracy92\.3%/);
  expect(headline()).not.toContain('does not beat');
  rerender(pageOf(await columnRun(withRareLost)));
  expect(headline()).toMatch(/^Accuracy91\.7%.*This does not beat always answering "common"/);
});

test('Evaluate on Test is offered only after a run on a dev part that has a test part', async () => {
  const pageWith = async (split: string) =>
    pageOf(await columnRun(withRareFound, `data: { file: data.csv, split: ${split} }`));
  const { rerender } = render(await pageWith('{ dev: 0.4, test: 0.4 }'));
  expect(headline()).toMatch(/^Accuracy on the dev part/);
  fireEvent.click(screen.getByText('Evaluate on Test'));
  expect(sent).toEqual([{ kind: 'evaluateTest' }]);
  for (const split of ['{ test: 0.4 }', '{ dev: 0.4 }']) {
    rerender(await pageWith(split));
    expect(screen.queryByText('Evaluate on Test')).toBeNull();
  }
});
