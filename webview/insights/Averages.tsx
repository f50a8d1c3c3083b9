import { ratio } from '../../src/core/format';
import type { Figures } from '../../src/core/tasks/figures';
import { explanations } from '../explanations';

export function Averages({ figures, positive }: { figures: Figures; positive?: string }) {
  const { micro, macro, weighted } = figures.averages;
  const label = figures.labels.find(({ name }) => name === positive);
  const averages = [
    [
      'Micro average',
      figures.confusion.length ? 'Every row counts the same.' : 'Every label of every row counts the same.',
      micro,
    ],
    ['Macro average', 'Every label counts the same.', macro],
    ['Weighted average', 'Each label counts in proportion to its rows.', weighted],
    ...(label ? [[label.name, 'The positive label.', label] as const] : []),
  ] as const;
  const agreements = [
    ["Cohen's kappa", explanations.kappa, figures.kappa],
    ['MCC', explanations.mcc, figures.mcc],
  ] as const;
  return (
    <table class="figures described" aria-label="Averages">
      <thead>
        <tr>
          <td />
          {['Precision', 'Recall', 'F1'].map((name) => (
            <th scope="col">{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {averages.map(([name, meaning, { precision, recall, f1 }]) => (
          <tr>
            <th scope="row">
              <bdi>{name}</bdi> <span class="quiet">{meaning}</span>
            </th>
            {[precision, recall, f1].map((value) => (
              <td>{ratio(value)}</td>
            ))}
          </tr>
        ))}
      </tbody>
      <tbody>
        {(figures.confusion.length ? agreements : []).map(([name, meaning, value]) => (
          <tr>
            <th scope="row" colSpan={3}>
              {name} <span class="quiet">{meaning}</span>
            </th>
            <td>{ratio(value)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
