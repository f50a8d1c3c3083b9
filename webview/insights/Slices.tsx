import { BarChart } from '../../src/charts/BarChart';
import type { Slice, SliceBy } from '../../src/core/analysis/slices';
import { count } from '../../src/core/format';
import { markOfDeferred } from '../../src/core/runs/describe';
import type { RunView } from '../../src/core/views/resultsPage';
import { Dropdown } from '../controls';
import { ask, showing } from '../queries';

export function Slices({ slices, run: { columns, query, figures } }: { slices: Slice[]; run: RunView }) {
  const options: [SliceBy, string][] = [
    ['length', 'Length of the text'],
    ...[...columns.entries()].filter(([, name]) => name),
  ];
  const bars = slices.map(({ choice, name, rows, accuracy, interval, deferred }) => ({
    name: choice ? (
      <button class="link" {...showing(query, { slice: choice })}>
        {name}
      </button>
    ) : (
      name
    ),
    share: accuracy,
    reach: interval,
    note: count(rows, 'row') + markOfDeferred({ deferred }),
  }));
  return (
    <>
      <div class="field">
        Accuracy by{' '}
        <Dropdown
          label="Slice by"
          options={options}
          value={query.sliceBy}
          onChange={(sliceBy) => ask(query, { sliceBy })}
        />
      </div>
      <BarChart
        title="With 95% intervals. The dashed line is the whole run's."
        bars={bars}
        mark={figures.accuracy}
      />
    </>
  );
}
