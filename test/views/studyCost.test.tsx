import { fireEvent, render, screen } from '@testing-library/preact';
import { expect, test } from 'vitest';
import { outcomesOnly } from '../../src/core/runs/outcome';
import { rank } from '../../src/core/studies/ranking';
import { viewRanking } from '../../src/core/studies/view';
import { RankingTable } from '../../webview/study/RankingTable';
import { columnRun } from '../support/runs';

/** A run for each number of tokens, at a dollar a million. Without one, the run has no price. */
async function tableOf(tokens: (number | undefined)[]) {
  const { header, ending, ...rest } = outcomesOnly(await columnRun('text,guess,label\na,x,x\nb,y,y'));
  const runs = tokens.map((promptTokens = 0, index) => ({
    ...rest,
    header: {
      ...header,
      id: `run-${index}`,
      settings: { ...header.settings, model: { price: promptTokens ? { input: 1, output: 1 } : undefined } },
    },
    ending: { ...ending!, usageOfRows: { requests: 2, promptTokens, replyTokens: 0 } },
  }));
  return render(<RankingTable ranking={viewRanking(rank(runs)[0]!)} isRunning={false} />).container;
}

test('the cost of 1,000 rows is a column that sorts', async () => {
  const table = await tableOf([500, undefined, 3000]);
  const costs = () => [...table.querySelectorAll('[data-column^="Cost"]')].map((cell) => cell.textContent);
  expect(costs()).toEqual(['$0.25', '–', '$1.50']);
  fireEvent.click(screen.getByRole('button', { name: /Cost of 1,000 rows/ }));
  expect(costs()).toEqual(['$1.50', '$0.25', '–']);
});

test('without a price, nothing is said of cost', async () => {
  expect((await tableOf([undefined, undefined])).textContent).not.toMatch(/cost/i);
});
