import { useEffect, useRef } from 'preact/hooks';
import { count } from '../src/core/format';
import { rowsPerPage, type RunView } from '../src/core/views/resultsPage';
import { Button } from './controls';
import { Explained } from './Explained';
import { explanations } from './explanations';
import { ask } from './queries';
import { Row, type Circumstances } from './Row';
import { KindFilters, RowFilters } from './RowFilters';

// How much of the list should be in sight after a figure is chosen.
const leastVisibleHeight = 220;

export function Rows({ run, ...circumstances }: { run: RunView } & Circumstances) {
  const { query, listed, rows } = run;
  const section = useRef<HTMLElement>(null);
  const toggle = (id: string) =>
    ask(query, {
      expanded: query.expanded.includes(id)
        ? query.expanded.filter((other) => other !== id)
        : [...query.expanded, id],
    });

  const choice = JSON.stringify([query.kind, query.narrowing, query.page]);
  const shownChoice = useRef(choice);
  useEffect(() => {
    if (choice === shownChoice.current) return;
    shownChoice.current = choice;
    const { top } = section.current!.getBoundingClientRect();
    if (top < 0) section.current!.scrollIntoView();
    // No further than needed, so that the figure that was chosen stays in sight.
    else window.scrollBy(0, Math.max(0, top - window.innerHeight + leastVisibleHeight));
  }, [choice]);

  const first = query.page * rowsPerPage;
  const isPerfect =
    query.kind === 'mistakes' && run.figures.right + run.figures.deferred === run.figures.rows;
  return (
    <section class="rows" ref={section}>
      <div class="toolbar">
        <h2>Rows</h2>
        <KindFilters run={run} />
      </div>
      <RowFilters run={run} />
      {query.kind === 'suspect' && <p class="quiet">{explanations.suspect}</p>}
      {rows.some(({ confidence }) => confidence !== null) && (
        <Explained
          class="quiet confidence-title"
          explanation={run.isVote ? explanations.agreement : explanations.confidence}
        >
          {run.isVote ? 'Agreement' : 'Confidence'}
        </Explained>
      )}
      <ol aria-label="Rows">
        {rows.map((row) => (
          <Row key={row.id} row={row} run={run} onToggle={() => toggle(row.id)} {...circumstances} />
        ))}
      </ol>
      {listed === 0 && <p class="quiet">{isPerfect ? 'No mistakes.' : 'No rows match these filters.'}</p>}
      {listed > rowsPerPage && (
        <nav aria-label="Pages of rows">
          <Button disabled={first === 0} onClick={() => ask(query, { page: query.page - 1 })}>
            Previous
          </Button>
          <span class="quiet">
            {count(first + 1)}–{count(first + rows.length)} of {count(listed)}
          </span>
          <Button
            disabled={first + rows.length >= listed}
            onClick={() => ask(query, { page: query.page + 1 })}
          >
            Next
          </Button>
        </nav>
      )}
    </section>
  );
}
