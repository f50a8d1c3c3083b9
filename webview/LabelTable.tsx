import { count, ratio } from '../src/core/format';
import { mostMatrixLabels } from '../src/core/tasks/single/confusion';
import { hitsOf, isThin } from '../src/core/tasks/figures';
import { explainLabel, explanations } from './explanations';
import { showing, type BreakdownProps } from './queries';
import { useSorting } from './sorting';

const columns = {
  Label: 'name',
  Precision: 'precision',
  Recall: 'recall',
  F1: 'f1',
  Support: 'support',
} as const;

export function LabelTable({ figures, query, field, thinLabels }: BreakdownProps & { thinLabels?: string }) {
  const labels = figures.labels.map((label) => ({ ...label, explained: explainLabel(label) }));
  // With one label a row, the matrix shows these.
  const errors = figures.labelErrors ? (['missed', 'added'] as const) : [];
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
              {errors.map((kind) => (
                <th scope="col">{kind === 'missed' ? 'Missed' : 'Added'}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {sorted.map((label) => (
              <tr key={label.name}>
                <th scope="row" title={label.name}>
                  <button class="choice" {...showing(query, { field, gold: label.name })}>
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
                {errors.map((kind) => {
                  const rows = (kind === 'missed' ? label.support : label.predicted) - hitsOf(label);
                  return (
                    <td>
                      {rows ? (
                        <button
                          class="link"
                          aria-label={`${label.name} ${kind}: ${count(rows, 'row')}`}
                          {...showing(query, { field, [kind]: [label.name] })}
                        >
                          {count(rows)}
                        </button>
                      ) : (
                        0
                      )}
                    </td>
                  );
                })}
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
