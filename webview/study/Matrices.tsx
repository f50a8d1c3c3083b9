import { useState } from 'preact/hooks';
import { MatrixTable } from '../../src/charts/MatrixTable';
import { count } from '../../src/core/format';
import { byScore, type RankingView } from '../../src/core/studies/view';
import type { Figures } from '../../src/core/tasks/figures';
import { mostConfusedLabels, mostMatrixLabels } from '../../src/core/tasks/single/confusion';
import { Button } from '../controls';
import { cellUnits } from '../Matrix';
import { Switch } from '../Switch';
import { RunLink } from './EntryRows';

const matricesAtFirst = 6;

export function Matrices({ ranking: { entries } }: { ranking: RankingView }) {
  const [asShares, setShares] = useState(false);
  const [isWhole, setWhole] = useState(false);
  const [amount, setAmount] = useState(matricesAtFirst);
  const sorted = byScore(entries);
  const labels = Math.max(...entries.map(({ runs }) => runs[0]!.figures.labels.length));
  // The same labels in each, or they could not be compared.
  const leader = sorted.find(({ runs }) => confusedIn(runs[0]!.figures).length > 0);
  const confused = leader ? confusedIn(leader.runs[0]!.figures) : [];
  const only = (figures: Figures) => {
    const indices = confused.flatMap((label) => {
      const index = figures.labels.findIndex(({ name }) => name === label);
      return index < 0 ? [] : index;
    });
    return isWhole || figures.labels.length <= mostMatrixLabels || !indices.length ? undefined : indices;
  };
  const extents = [
    [false, 'Most confused'],
    [true, `All ${labels}`],
  ] as const;
  return (
    <section>
      <div class="titled">
        <h2>Confusion matrices</h2>
        {leader && (
          <Switch label="Labels in the matrices" options={extents} value={isWhole} onChange={setWhole} />
        )}
        <Switch label="Cells of the matrices" options={cellUnits} value={asShares} onChange={setShares} />
      </div>
      {leader && !isWhole && (
        <p class="quiet">
          These show {confused.length} of the {count(labels, 'label')}: those most confused by {leader.name}.
        </p>
      )}
      <div class="side-by-side">
        {sorted.slice(0, amount).map(({ name, runs }) => {
          const run = runs[0]!;
          const title = runs.length > 1 ? `${name}, ${run.seed} only` : name;
          return (
            <section key={run.id} class="matrix">
              <h3>
                {title}: <RunLink run={run} name={`the run of ${title}`} />
              </h3>
              <div class="scrolls">
                <MatrixTable figures={run.figures} asShares={asShares} only={only(run.figures)} />
              </div>
            </section>
          );
        })}
      </div>
      {amount < sorted.length && (
        <Button onClick={() => setAmount(amount + 4 * matricesAtFirst)}>Show More</Button>
      )}
    </section>
  );
}

/** None where the whole matrix can be read. */
function confusedIn(figures: Figures): string[] {
  const { labels } = figures;
  return labels.length > mostMatrixLabels ? mostConfusedLabels(figures).map((i) => labels[i]!.name) : [];
}
