import { coverageChart, reliabilityChart } from '../../src/charts/charts';
import { LineChart } from '../../src/charts/LineChart';
import { describeCoverage, type ConfidenceReport } from '../../src/core/analysis/confidence';
import { points } from '../../src/core/format';
import type { RunView } from '../../src/core/views/resultsPage';
import { coverageTable } from '../../src/report/tables';
import { send } from '../host';
import { showing } from '../queries';
import { WriteButton } from '../WriteButton';

export function Confidence({ report, run: { query, canTune } }: { report: ConfidenceReport; run: RunView }) {
  const { title, header, rows } = coverageTable(report);
  return (
    <>
      <p>
        <strong>{describeCoverage(report)}</strong> Confidence and accuracy are{' '}
        {points(report.calibrationError)} points apart on average. A point below the dashed line means that
        the model is overconfident.
      </p>
      <div class="charts">
        <LineChart {...reliabilityChart(report)} />
        <LineChart {...coverageChart(report)} />
      </div>
      {rows.length > 0 && (
        <table class="figures" aria-label={title}>
          <thead>
            <tr>
              {header.map((name) => (
                <th scope="col">{name}</th>
              ))}
              {canTune && <td />}
            </tr>
          </thead>
          <tbody>
            {rows.map(([above, ...cells], i) => (
              <tr>
                <th scope="row">
                  <button class="link" {...showing(query, { confidence: [report.cuts[i]!.above, 1] })}>
                    {above}
                  </button>
                </th>
                {cells.map((cell) => (
                  <td>{cell}</td>
                ))}
                {canTune && (
                  <td>
                    <WriteButton
                      label={`Defer rows under ${above!}`}
                      title="Add the setting unsure to the prompt, so that rows below this confidence are left for a person"
                      onClick={() => send({ kind: 'setUnsure', below: report.cuts[i]!.above })}
                    >
                      Defer the rest
                    </WriteButton>
                  </td>
                )}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </>
  );
}
