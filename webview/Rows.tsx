import { useEffect, useRef } from 'preact/hooks';
import { count } from '../src/core/format';
import { firstQuery, rowsPerPage, type RowQuery, type RunView } from '../src/core/results/page';
import type { RowFilter } from '../src/core/results/rowList';
import { Button } from './controls';
import { Explained } from './Explained';
import { explanations } from './explanations';
import { send } from './host';
import { Row } from './Row';

// How much of the list should be in sight after a cell is chosen.
const leastVisibleHeight = 160;

export function Rows({ run }: { run: RunView }) {
  const { query, matching, rows } = run;
  const section = useRef<HTMLElement>(null);
  const ask = (change: Partial<RowQuery>) => send({ kind: 'query', query: { ...query, ...change } });
  const toggle = (id: string) =>
    ask({
      expanded: query.expanded.includes(id)
        ? query.expanded.filter((other) => other !== id)
        : [...query.expanded, id],
    });

  const choice = JSON.stringify([query.filter, query.saidMore, query.page]);
  const shownChoice = useRef(choice);
  useEffect(() => {
    if (choice === shownChoice.current) return;
    shownChoice.current = choice;
    const { top } = section.current!.getBoundingClientRect();
    if (top < 0 || top > window.innerHeight - leastVisibleHeight) section.current!.scrollIntoView();
  }, [choice]);

  const first = query.page * rowsPerPage;
  return (
    <section class="rows" ref={section}>
      <div class="toolbar">
        <h2>Rows</h2>
        <Filters run={run} />
        {rows.some(({ confidence }) => confidence !== null) && (
          <Explained
            class="quiet confidence-title"
            explanation={run.isVote ? explanations.agreement : explanations.confidence}
          >
            {run.isVote ? 'Agreement' : 'Confidence'}
          </Explained>
        )}
      </div>
      <ol aria-label="Rows">
        {rows.map((row) => (
          <Row key={row.id} row={row} run={run} onToggle={() => toggle(row.id)} />
        ))}
      </ol>
      {matching === 0 && (
        <p class="quiet">
          {query.filter.kind === 'mistakes' && !query.saidMore ? 'No mistakes.' : 'No such rows.'}
        </p>
      )}
      {matching > rowsPerPage && (
        <nav aria-label="Pages of rows">
          <Button disabled={first === 0} onClick={() => ask({ page: query.page - 1 })}>
            Previous
          </Button>
          <span class="quiet">
            {count(first + 1)}–{count(first + rows.length)} of {count(matching)}
          </span>
          <Button disabled={first + rows.length >= matching} onClick={() => ask({ page: query.page + 1 })}>
            Next
          </Button>
        </nav>
      )}
    </section>
  );
}

function Filters({ run: { figures, query, matching, saidMore, comparison } }: { run: RunView }) {
  const { filter } = query;
  const choose = (chosen: RowFilter) =>
    send({ kind: 'query', query: { ...firstQuery, filter: chosen, saidMore: query.saidMore } });
  const { fixed = 0, broke = 0, disagreed = 0 } = comparison?.figures ?? {};
  const choices = [
    ['all', 'All', figures.rows + figures.failed],
    ['mistakes', 'Mistakes', figures.rows - figures.right],
    ['right', 'Right', figures.right],
    ...(figures.unparsed ? [['unparsed', 'Unparsed', figures.unparsed] as const] : []),
    ...(disagreed
      ? ([
          ['fixed', 'Fixed', fixed],
          ['broke', 'Broke', broke],
        ] as const)
      : []),
    ...(disagreed > fixed + broke ? [['disagreed', 'Changed', disagreed] as const] : []),
    ...(figures.failed ? [['failed', 'Failed', figures.failed] as const] : []),
  ] as const;
  return (
    <div class="filters" role="group" aria-label="Filter rows">
      {choices.map(([kind, name, rows]) => (
        <button aria-pressed={filter.kind === kind} onClick={() => choose({ kind })}>
          {name} <span class="amount">{count(rows)}</span>
        </button>
      ))}
      {filter.kind === 'cell' && (
        <button aria-pressed title="Clear this filter" onClick={() => choose({ kind: 'all' })}>
          <bdi>{filter.gold}</bdi> → <bdi>{filter.predicted ?? 'unparsed'}</bdi>{' '}
          <span class="amount">{count(matching)}</span> ✕
        </button>
      )}
      {(saidMore > 0 || query.saidMore) && (
        <button
          class="narrows"
          aria-pressed={query.saidMore}
          title="Of these rows, only those whose reply said more than the label"
          onClick={() => send({ kind: 'query', query: { ...firstQuery, filter, saidMore: !query.saidMore } })}
        >
          Said more <span class="amount">{count(saidMore)}</span>
        </button>
      )}
    </div>
  );
}
