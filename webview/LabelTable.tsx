import { count, ratio } from '../src/core/format';
import { mostMatrixLabels } from '../src/core/tasks/single/confusion';
import { isThin } from '../src/core/tasks/single/figures';
import type { RunView } from '../src/core/views/resultsPage';
import { explainLabel, explanations } from './explanations';
import { showing } from './queries';
import { useSorting } from './sorting';

const columns = {
  Label: 'name',
  Precision: 'precision',
  Recall: 'recall',
  F1: 'f1',
  Support: 'support',
} as const;

export function LabelTable({ run: { figures, query, thinLabels } }: { run: RunView }) {
  const labels = figures.labels.map((label, i) => ({
    ...label,
    explained: explainLabel(label, figures.confusion[i]![i]!),
  }));
  const { sorted, header } = useSorting(
    labels,
    (label, column) => label[columns[column as keyof typeof columns]],
    figures.labels.length > mostMatrixLabels ? { column: 'F1', isReversed: true } : undefined,
  );
  return (
    <section class="labels">
      <h2 id="labels-title">By label</h2>
      <div class="scrolls">
        <table class="figures" aria-labelledby="labels-title">
          <thead>
            <tr>
              {Object.entries(columns).map(([name, key]) =>
                header(name, key === 'name' ? undefined : explanations[key]),
              )}
            </tr>
          </thead>
          <tbody>
            {sorted.map((label) => (
              <tr key={label.name}>
                <th scope="row" title={label.name}>
                  <button class="choice" {...showing(query, { gold: label.name })}>
                    {label.name}
                  </button>
                </th>
                <td title={label.explained.precision}>{ratio(label.precision)}</td>
                <td title={label.explained.recall}>{ratio(label.recall)}</td>
                <td title={label.explained.f1}>{ratio(label.f1)}</td>
                <td title={explanations.support}>
                  {isThin(label) && (
                    <span class="thin" role="img" aria-label="Too few rows">
                      ⚠{' '}
                    </span>
                  )}
                  {count(label.support)}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {thinLabels && (
        <p class="quiet footnote">
          <span class="thin" aria-hidden>
            ⚠
          </span>{' '}
          {thinLabels}
        </p>
      )}
    </section>
  );
}
