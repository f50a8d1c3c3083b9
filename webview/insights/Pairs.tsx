import { BarChart } from '../../src/charts/BarChart';
import { count } from '../../src/core/format';
import type { Figures } from '../../src/core/tasks/figures';
import { columnName, confusedPairs } from '../../src/core/tasks/single/confusion';
import type { RowQuery } from '../../src/core/views/resultsPage';
import { showing } from '../queries';

const shownPairs = 15;

export function Pairs({ figures, query }: { figures: Figures; query: RowQuery }) {
  const bars = confusedPairs(figures)
    .slice(0, shownPairs)
    .map(({ gold, predicted, rows, share }) => ({
      name: (
        <button class="link" {...showing(query, { gold, predicted })}>
          <bdi>{gold}</bdi> → <bdi>{columnName(figures, predicted)}</bdi>
        </button>
      ),
      share,
      note: count(rows, 'row'),
    }));
  return bars.length ? (
    <BarChart title="Gold → predicted, as a share of the gold label's rows" bars={bars} isBad />
  ) : (
    <p class="quiet">No mistakes.</p>
  );
}
