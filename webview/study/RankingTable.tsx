import { count } from '../../src/core/format';
import type { EntryView } from '../../src/core/studies/entry';
import { companionIn, costColumn, hasCosts, type RankingView } from '../../src/core/studies/view';
import { companionOf, metricTitle, type MetricChoice } from '../../src/core/tasks/metricNames';
import { explainMetric, explanations } from '../explanations';
import { useSorting } from '../sorting';
import { EntryRows, type Layout } from './EntryRows';

function figuresBy(metric: MetricChoice): Record<string, (entry: EntryView) => number | null> {
  const companion = companionOf(metric);
  return {
    [metricTitle(metric)]: ({ score }) => score?.mean ?? null,
    [metricTitle(companion)]: (entry) => entry[companion.name]?.mean ?? null,
    [costColumn]: ({ costPerThousandRows }) => costPerThousandRows,
    Deferred: ({ deferred }) => deferred?.share ?? 0,
    Unparsed: ({ unparsed }) => unparsed?.mean ?? null,
    Rows: ({ rows }) => rows,
    'Against the best': ({ standing, pValue }) => (standing === 'best' ? 2 : pValue),
  };
}

export function RankingTable({
  ranking: { metric, columns, entries, hasSeeds, cost },
  isRunning,
}: {
  ranking: RankingView;
  isRunning: boolean;
}) {
  const [figures, companion] = [figuresBy(metric), companionIn({ metric, entries })];
  const explain = ({ name }: MetricChoice) =>
    name === 'accuracy' ? undefined : explainMetric(name, entries[0]!.runs[0]!.figures);
  const valueOf = (entry: EntryView, column: string) =>
    columns.includes(column) ? entry.cells[columns.indexOf(column)]! : (figures[column]?.(entry) ?? null);
  const { sorted, header } = useSorting(entries, valueOf, { column: metricTitle(metric) });
  const layout: Layout = {
    metric,
    columns,
    best: entries.find(({ standing }) => standing === 'best'),
    companion,
    hasCosts: hasCosts(entries),
    hasDeferred: entries.some(({ deferred }) => deferred),
    hasUnparsed: entries.some(({ unparsed }) => unparsed?.mean),
    hasOwnRows: entries.some(({ rows, failed }) => failed > 0 || rows !== entries[0]!.rows),
    // Each run that finishes can reorder the lines, and writing to a prompt would make the study stale as it runs.
    offersUse: !isRunning,
  };
  return (
    <>
      <div class="scrolls">
        <table class="figures entries" aria-label="Combinations">
          <thead>
            <tr>
              <td />
              {columns.map((name) => header(name, undefined, 'text'))}
              {header(metricTitle(metric), explain(metric))}
              {layout.hasCosts &&
                header(
                  costColumn,
                  'This is what 1,000 rows like these cost at model.price. Cached replies count as if they were new, and training rows are left out.',
                )}
              {layout.hasDeferred &&
                header(
                  'Deferred',
                  'This shows the share of the rows that were left for a person, and the metric on the other rows.',
                )}
              {companion && header(metricTitle(companion), explain(companion))}
              {layout.hasUnparsed && header('Unparsed', explanations.unparsed)}
              {layout.hasOwnRows && header('Rows')}
              {header('Against the best', explanations.standing)}
              <td />
            </tr>
          </thead>
          {sorted.map((entry) => (
            <EntryRows key={entry.runs[0]!.id} entry={entry} layout={layout} />
          ))}
        </table>
      </div>
      <p class="quiet footnote">
        ★ best, ≈ not clearly worse. {metricTitle(metric)} is shown with{' '}
        {hasSeeds && 'its range over seeds, or else '}
        its 95% interval{layout.hasOwnRows ? '' : `, on ${count(entries[0]!.rows, 'row')}`}.
        {hasSeeds && ' A line with several seeds shows their mean.'}
        {entries.length > 2 &&
          ' Each p-value is adjusted for the number of lines, so it can be larger than the one that Compare shows.'}
        {cost && ` ${cost}`}
      </p>
    </>
  );
}
