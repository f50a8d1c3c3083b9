import { BarChart } from '../../src/charts/BarChart';
import type { SliceBy } from '../../src/core/analysis/slices';
import { count } from '../../src/core/format';
import { markOfDeferred } from '../../src/core/runs/describe';
import { metricTitle, metricValue } from '../../src/core/tasks/metricNames';
import type { Insight, RunView } from '../../src/core/views/resultsPage';
import { describeSlices } from '../../src/report/evidenceTables';
import { Dropdown } from '../controls';
import { ask, showing } from '../queries';

export function Slices({
  slices,
  run: { columns, query, figures },
}: Pick<Insight & { topic: 'slices' }, 'slices'> & { run: RunView }) {
  const options: [SliceBy, string][] = [
    ['length', 'Length of the text'],
    ...[...columns.entries()].filter(([, name]) => name),
  ];
  const bars = slices.map(({ choice, name, isWorse, figures: { rows, metric } }) => ({
    name: choice ? (
      <button class="link" {...showing(query, { slice: choice })}>
        {name}
      </button>
    ) : (
      name
    ),
    share: metric.value,
    reach: metric.interval,
    note: (isWorse ? 'Clearly worse, ' : '') + count(rows, 'row') + markOfDeferred(metric),
    isBad: isWorse,
  }));
  return (
    <>
      <div class="field">
        {metricTitle(figures.metric)} by{' '}
        <Dropdown
          label="Slice by"
          options={options}
          value={query.sliceBy}
          onChange={(sliceBy) => ask(query, { sliceBy })}
        />
      </div>
      <BarChart
        title="Each bar has its 95% interval. The dashed line marks the result on all rows."
        bars={bars}
        mark={figures.metric.value}
        format={(value) => metricValue(figures.metric, value)}
      />
      <p class="quiet">{describeSlices(slices.filter(({ isWorse }) => isWorse).length, slices.length)}</p>
    </>
  );
}
