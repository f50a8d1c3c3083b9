import { useState } from 'preact/hooks';
import { MatrixTable } from '../src/charts/MatrixTable';
import { mostConfusedLabels, mostMatrixLabels } from '../src/core/tasks/single/confusion';
import { Explained } from './Explained';
import { explanations } from './explanations';
import { showing, type BreakdownProps } from './queries';
import { Switch } from './Switch';

export const cellUnits = [
  [false, 'Counts'],
  [true, 'Shares'],
] as const;

export function Matrix({ figures, query, field }: BreakdownProps) {
  const [asShares, setShares] = useState(false);
  const [isWhole, setWhole] = useState(false);
  const confused = figures.labels.length > mostMatrixLabels ? mostConfusedLabels(figures) : [];
  const extents = [
    [false, 'Most confused'],
    [true, `All ${figures.labels.length}`],
  ] as const;
  return (
    <section class="matrix">
      <div class="titled">
        <Explained explanation={explanations.matrix}>
          <h2>Confusion matrix</h2>
        </Explained>
        {confused.length > 0 && (
          <Switch label="Labels in the matrix" options={extents} value={isWhole} onChange={setWhole} />
        )}
        <Switch label="Cells of the matrix" options={cellUnits} value={asShares} onChange={setShares} />
      </div>
      <div class="scrolls">
        <MatrixTable
          figures={figures}
          only={isWhole || confused.length === 0 ? undefined : confused}
          asShares={asShares}
          wrap={({ gold, predicted }, description, text) => (
            <button aria-label={description} {...showing(query, { field, gold, predicted })}>
              {text}
            </button>
          )}
        />
      </div>
    </section>
  );
}
