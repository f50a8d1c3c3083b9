import { count, ratio } from '../src/core/format';
import type { Figures } from '../src/core/results/figures';
import { Explained } from './Explained';
import { explainLabel, explanations } from './explanations';

const columns = [
  ['Precision', explanations.precision],
  ['Recall', explanations.recall],
  ['F1', explanations.f1],
  ['Support', explanations.support],
] as const;

export function LabelTable({ figures }: { figures: Figures }) {
  return (
    <section class="labels">
      <h2 id="labels-title">By label</h2>
      <div class="scrolls">
        <table aria-labelledby="labels-title">
          <thead>
            <tr>
              <th scope="col">Label</th>
              {columns.map(([name, explanation]) => (
                <th scope="col">
                  <Explained explanation={explanation}>{name}</Explained>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {figures.labels.map((label, i) => {
              const explained = explainLabel(label, figures.confusion[i]![i]!);
              return (
                <tr key={label.name}>
                  <th scope="row" title={label.name}>
                    {label.name}
                  </th>
                  <td title={explained.precision}>{ratio(label.precision)}</td>
                  <td title={explained.recall}>{ratio(label.recall)}</td>
                  <td title={explained.f1}>{ratio(label.f1)}</td>
                  <td title={explanations.support}>{count(label.support)}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
    </section>
  );
}
