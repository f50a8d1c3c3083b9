import { describeP } from '../../src/core/comparison/describe';
import { count, percent, ratio } from '../../src/core/format';
import { describeReach, type EntryView, type RankingView } from '../../src/core/study/view';
import { explanations } from '../explanations';
import { send } from '../host';
import { useSorting } from '../sorting';

const marks = { best: '★', 'not clearly worse': '≈', worse: '' };

const figures: Record<string, (entry: EntryView) => number | null> = {
  Accuracy: ({ accuracy }) => accuracy?.mean ?? null,
  'Macro F1': ({ macroF1 }) => macroF1?.mean ?? null,
  Unparsed: ({ unparsed }) => unparsed?.mean ?? null,
  Rows: ({ rows }) => rows,
  'Against the best': ({ standing, pValue }) => (standing === 'best' ? 2 : pValue),
};

export function RankingTable({ ranking: { columns, entries, hasSeeds } }: { ranking: RankingView }) {
  const valueOf = (entry: EntryView, column: string) =>
    columns.includes(column) ? entry.cells[columns.indexOf(column)]! : figures[column]!(entry);
  const { sorted, header } = useSorting(entries, valueOf, { column: 'Accuracy' });
  const best = entries.find(({ standing }) => standing === 'best');
  const hasUnparsed = entries.some(({ unparsed }) => unparsed?.mean);
  const hasOwnRows = entries.some(({ rows, failed }) => failed > 0 || rows !== entries[0]!.rows);
  return (
    <>
      <div class="scrolls">
        <table class="figures entries" aria-label="Combinations">
          <thead>
            <tr>
              <td />
              {columns.map((name) => header(name, undefined, 'text'))}
              {header('Accuracy')}
              {header('Macro F1', explanations.macroF1, 'optional')}
              {hasUnparsed && header('Unparsed', explanations.unparsed, 'optional')}
              {hasOwnRows && header('Rows')}
              {header('Against the best', explanations.standing, 'optional')}
              <td />
            </tr>
          </thead>
          <tbody>
            {sorted.map((entry) => {
              const { name, cells, standing, pValue, runs, rows, failed, canBeUsed } = entry;
              const { id } = runs[0]!;
              return (
                <tr key={id} class={standing === 'best' ? 'best' : undefined}>
                  <td class="standing">
                    <span role="img" aria-label={standing ?? 'not comparable'} title={standing ?? undefined}>
                      {standing && marks[standing]}
                    </span>
                  </td>
                  {cells.map((cell) => (
                    <td class="text">
                      <bdi>{cell}</bdi>
                    </td>
                  ))}
                  <td>
                    <button
                      class="link"
                      title={`Open this run${runs.length > 1 ? "'s first seed" : ''}`}
                      aria-label={`Open ${name}`}
                      onClick={() => send({ kind: 'openRun', id })}
                    >
                      {percent(figures.Accuracy!(entry))}
                    </button>
                    <div
                      class="quiet small"
                      title={
                        runs.length > 1
                          ? runs.map((run) => `${run.seed}: ${percent(run.accuracy)}`).join('\n')
                          : undefined
                      }
                    >
                      {describeReach(entry)}
                    </div>
                  </td>
                  <td class="optional">{ratio(figures['Macro F1']!(entry))}</td>
                  {hasUnparsed && <td class="optional">{percent(figures.Unparsed!(entry))}</td>}
                  {hasOwnRows && (
                    <td>
                      {count(rows)}
                      {failed > 0 && <div class="quiet small">{count(failed)} failed</div>}
                    </td>
                  )}
                  <td class="optional">
                    {standing ?? 'not comparable'}
                    {entry !== best && pValue !== null && (
                      <div class="small">
                        <button
                          class="link"
                          title={`Compare row by row with the best${runs.length > 1 ? ', on the first seed' : ''}`}
                          onClick={() => send({ kind: 'compare', first: best!.runs[0]!.id, second: id })}
                        >
                          {describeP(pValue)}
                        </button>
                      </div>
                    )}
                  </td>
                  <td>
                    {canBeUsed && (
                      <button
                        class="link"
                        title={`Write these settings into the prompt${runs.length > 1 ? ', with the first seed' : ''}`}
                        aria-label={`Use ${name}`}
                        onClick={() => send({ kind: 'useSettings', id })}
                      >
                        Use
                      </button>
                    )}
                  </td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      <p class="quiet footnote">
        ★ best, ≈ not clearly worse. Accuracy has {hasSeeds && 'its range over seeds, or else '}its 95%
        interval{hasOwnRows ? '' : `, on ${count(entries[0]!.rows, 'row')}`}.
      </p>
    </>
  );
}
