import { useState } from 'preact/hooks';
import { describeP } from '../../src/core/comparison/describe';
import { count, percent } from '../../src/core/format';
import { dollars } from '../../src/core/runs/cost';
import type { EntryRunView, EntryView } from '../../src/core/studies/entry';
import { costColumn, describeEntryDeferred, standingInWords } from '../../src/core/studies/view';
import {
  companionOf,
  metricInterval,
  metricTitle,
  metricValue,
  type MetricChoice,
} from '../../src/core/tasks/metricNames';
import { send } from '../host';
import { WriteButton } from '../WriteButton';

/** What all lines of a table share. */
export interface Layout {
  metric: MetricChoice;
  columns: string[];
  best: EntryView | undefined;
  companion: MetricChoice | undefined;
  hasCosts: boolean;
  hasDeferred: boolean;
  hasUnparsed: boolean;
  hasOwnRows: boolean;
  offersUse: boolean;
}

interface Props {
  entry: EntryView;
  layout: Layout;
}

const marks = { best: '★', 'not clearly worse': '≈', worse: '' };

/** A line of the ranking. A link stands only beside the figures that it opens, so a mean has none, and its seeds do. */
export function EntryRows({ entry, layout }: Props) {
  const [isOpen, setOpen] = useState(false);
  const { name, cells, standing, pValue, runs, reach } = entry;
  const { metric } = layout;
  const only = runs.length === 1 ? runs[0] : undefined;
  return (
    <tbody>
      <tr class={standing === 'best' ? 'best' : undefined}>
        <td class="standing">
          <span role="img" aria-label={standing ?? 'not comparable'} title={standing ?? undefined}>
            {standing && marks[standing]}
          </span>
        </td>
        {cells.map((cell, i) => (
          <td class="text" data-column={layout.columns[i]}>
            <bdi>{cell}</bdi>
          </td>
        ))}
        <td data-column={metricTitle(metric)}>
          {only ? <RunLink run={only} name={name} /> : metricValue(metric, entry.score?.mean ?? null)}
          <div class="quiet small">
            {reach && metricInterval(metric, reach)}
            {!only && (
              <>
                {', '}
                <button
                  class="link unfolds"
                  aria-label={`${runs.length} seeds of ${name}`}
                  aria-expanded={isOpen}
                  onClick={() => setOpen(!isOpen)}
                >
                  {runs.length} seeds
                </button>
              </>
            )}
          </div>
        </td>
        <OtherFigures
          layout={layout}
          cost={entry.costPerThousandRows}
          deferred={describeEntryDeferred(entry, metric)}
          companion={entry[companionOf(metric).name]?.mean ?? null}
          unparsed={entry.unparsed?.mean ?? null}
          rows={entry.rows}
          failed={entry.failed}
        />
        <td data-column="Against the best">
          {standingInWords(entry)}
          {pValue !== null && (
            <div class="small">
              <span class="quiet">{describeP(pValue)}</span>{' '}
              {only && <CompareLink run={only} name={name} best={layout.best!} />}
            </div>
          )}
        </td>
        <UseCell entry={entry} layout={layout} run={runs[0]!} name={name} />
      </tr>
      {isOpen && runs.map((run) => <SeedRow key={run.id} entry={entry} layout={layout} run={run} />)}
    </tbody>
  );
}

function SeedRow({ entry, layout, run }: Props & { run: EntryRunView }) {
  const { metric, unparsed, rows, failed } = run.figures;
  const companion = run.figures[companionOf(metric).name];
  const name = `${entry.name}, ${run.seed}`;
  return (
    <tr class="seed">
      <td class="standing" />
      <td class="text" colSpan={layout.columns.length}>
        {run.seed}
      </td>
      <td data-column={metricTitle(metric)}>
        <RunLink run={run} name={name} />
        <div class="quiet small">{metric.interval && metricInterval(metric, metric.interval)}</div>
      </td>
      <OtherFigures
        {...{ layout, companion, rows, failed }}
        cost={run.costPerThousandRows}
        deferred={percent(rows ? run.figures.deferred / rows : null)}
        unparsed={rows ? unparsed / rows : null}
      />
      <td class="small">
        {entry.pValue !== null && <CompareLink run={run} name={name} best={layout.best!} />}
      </td>
      <UseCell entry={entry} layout={layout} run={run} name={name} />
    </tr>
  );
}

interface OtherFiguresProps extends Pick<EntryView, 'rows' | 'failed'> {
  layout: Layout;
  cost: number | null;
  deferred: string;
  companion: number | null;
  unparsed: number | null;
}

function OtherFigures({ layout, cost, deferred, companion, unparsed, rows, failed }: OtherFiguresProps) {
  return (
    <>
      {layout.hasCosts && <td data-column={costColumn}>{dollars(cost)}</td>}
      {layout.hasDeferred && <td data-column="Deferred">{deferred}</td>}
      {layout.companion && (
        <td data-column={metricTitle(layout.companion)}>{metricValue(layout.companion, companion)}</td>
      )}
      {layout.hasUnparsed && <td data-column="Unparsed">{percent(unparsed)}</td>}
      {layout.hasOwnRows && (
        <td data-column="Rows">
          {count(rows)}
          {failed > 0 && <div class="quiet small">{count(failed)} failed</div>}
        </td>
      )}
    </>
  );
}

interface LinkProps {
  run: EntryRunView;
  name: string;
}

export function RunLink({ run: { id, figures }, name }: LinkProps) {
  return (
    <button
      class="link"
      title="Open this run"
      aria-label={`Open ${name}`}
      onClick={() => send({ kind: 'openRun', id })}
    >
      {metricValue(figures.metric, figures.metric.value)}
    </button>
  );
}

function CompareLink({ run, name, best }: LinkProps & { best: EntryView }) {
  const other = best.runs.find(({ seed }) => seed === run.seed) ?? best.runs[0]!;
  const whichSeed = best.runs.length > 1 ? ` with its ${other.seed}` : '';
  return (
    <button
      class="link"
      title={`Compare row by row with the best, at ${metricValue(other.figures.metric, other.figures.metric.value)}${whichSeed}`}
      aria-label={`Compare ${name}${whichSeed}`}
      onClick={() => send({ kind: 'compare', first: other.id, second: run.id })}
    >
      Compare{other.seed === run.seed ? '' : whichSeed}
    </button>
  );
}

function UseCell({ entry, layout, run, name }: Props & LinkProps) {
  return <td class="use">{entry.canBeUsed && layout.offersUse && <UseButton run={run} name={name} />}</td>;
}

function UseButton({ run: { id, seed }, name }: LinkProps) {
  return (
    <WriteButton
      title={`Write these settings into the prompt${seed && `, with ${seed}`}`}
      label={`Use ${name}`}
      onClick={() => send({ kind: 'useSettings', id })}
    >
      Use
    </WriteButton>
  );
}
