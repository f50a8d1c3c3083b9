import { count, percent } from '../src/core/format';
import {
  hasUnparsedColumn,
  unparsedName,
  type Figures,
  type LabelFigures,
} from '../src/core/results/figures';
import { firstQuery, type RowQuery } from '../src/core/results/page';
import { Explained } from './Explained';
import { explanations } from './explanations';
import { send } from './host';

// Past this many characters in all, the columns' names are turned upright.
const widestHeader = 48;
const mostRoomyLabels = 12;

export function Matrix({ figures, query }: { figures: Figures; query: RowQuery }) {
  const columns = [...figures.labels.map(({ name }) => name), ...(hasUnparsedColumn(figures) ? [null] : [])];
  const names = columns.map((name) => name ?? unparsedName(figures));
  const isUpright = names.join('').length > widestHeader;
  return (
    <section
      class={`matrix ${isUpright ? 'upright' : ''} ${columns.length > mostRoomyLabels ? 'dense' : ''}`}
    >
      <Explained explanation={explanations.matrix}>
        <h2>Confusion matrix</h2>
      </Explained>
      <div class="scrolls">
        <table
          aria-label="Confusion matrix"
          style={{ '--longest-name': Math.max(...names.map(({ length }) => length)) }}
        >
          <thead>
            <tr>
              <td />
              <td class="axis" colSpan={columns.length}>
                Predicted
              </td>
            </tr>
            <tr>
              <td class="axis corner">Gold</td>
              {names.map((name) => (
                <th scope="col" title={name}>
                  <span>{name}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {figures.labels.map((gold, row) => (
              <tr key={gold.name}>
                <th scope="row" title={gold.name}>
                  {gold.name}
                </th>
                {columns.map((predicted, column) => (
                  <Cell
                    gold={gold}
                    predicted={predicted}
                    rows={figures.confusion[row]![column]!}
                    query={query}
                  />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}

function Cell(props: { gold: LabelFigures; predicted: string | null; rows: number; query: RowQuery }) {
  const { gold, predicted, rows, query } = props;
  const kind = predicted === gold.name ? 'right' : 'wrong';
  if (rows === 0) return <td class={`empty ${kind}`}>0</td>;
  const { filter } = query;
  const isChosen = filter.kind === 'cell' && filter.gold === gold.name && filter.predicted === predicted;
  const description = `Gold ${gold.name}, ${predicted === null ? 'unparsed' : `predicted ${predicted}`}: ${count(rows, 'row')}`;
  const chosen: RowQuery = { ...firstQuery, filter: { kind: 'cell', gold: gold.name, predicted } };
  return (
    <td class={kind}>
      <button
        style={{ '--share': rows / gold.support }}
        aria-label={description}
        aria-pressed={isChosen}
        title={`${description}, ${percent(rows / gold.support, 0)} of that label`}
        onClick={() => send({ kind: 'query', query: isChosen ? firstQuery : chosen })}
      >
        {count(rows)}
      </button>
    </td>
  );
}
