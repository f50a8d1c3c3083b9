import { curveChart } from '../../src/charts/charts';
import { LineChart } from '../../src/charts/LineChart';
import type { Curve } from '../../src/core/analysis/curves';
import type { RunView } from '../../src/core/views/resultsPage';
import { Dropdown } from '../controls';
import { send } from '../host';
import { ask } from '../queries';

export function Thresholds({ label, curve, run }: { label: string; curve: Curve | undefined; run: RunView }) {
  const { labelsWithCurves, query, figures, canTune } = run;
  const choose = canTune
    ? (threshold: number) => send({ kind: 'setThreshold', label, threshold })
    : undefined;
  return (
    <>
      {labelsWithCurves.length > 1 && (
        <div class="field">
          Precision and recall of{' '}
          <Dropdown
            label="Label of the curve"
            options={labelsWithCurves.map((name) => [name, name] as const)}
            value={label}
            onChange={(curveOf) => ask(query, { curveOf })}
          />
        </div>
      )}
      {curve ? (
        <LineChart {...curveChart(curve, figures, choose)} />
      ) : (
        <p class="quiet">No evaluated row has this label.</p>
      )}
      {curve && (
        <p class="quiet">
          {canTune
            ? 'Click a point to write its threshold into the prompt. A threshold looks a little too good on the rows that it was chosen on, so confirm it on other rows.'
            : 'Do not choose a threshold on these rows. Use the rows that you develop the prompt on.'}
        </p>
      )}
    </>
  );
}
