import type { ComponentChildren } from 'preact';
import { count, percent } from '../core/format';
import type { Figures } from '../core/tasks/figures';
import {
  columnName,
  mostMatrixLabels,
  predictedColumns,
  type Confusion,
} from '../core/tasks/single/confusion';
import { heat } from './palette';

interface MatrixTableProps {
  figures: Figures;
  /** Indices of the labels to show. What is predicted as any other gets one column. */
  only?: number[];
  asShares?: boolean;
  /** Wraps a cell's number, for a page that makes it a button. */
  wrap?: (cell: Confusion, description: string, text: string) => ComponentChildren;
}

// Past this many characters in all, the columns' names are turned upright.
const widestHeader = 48;

export function MatrixTable({ figures, only, asShares, wrap = (_, __, text) => text }: MatrixTableProps) {
  const { labels, confusion } = figures;
  const all = predictedColumns(figures);
  const rows = only ?? [...labels.keys()];
  const columns = [...rows.map((row) => all[row]!), ...all.slice(labels.length)];
  const names = [
    ...columns.map(({ predicted }) => columnName(figures, predicted)),
    ...(only ? ['(any other)'] : []),
  ];
  const looks = [
    names.join('').length > widestHeader && 'upright',
    rows.length > mostMatrixLabels && 'dense',
  ];
  const textOf = (amount: number, share: number) => (asShares ? percent(share, 0) : count(amount));
  return (
    <table
      class={['confusion', ...looks].filter(Boolean).join(' ')}
      aria-label="Confusion matrix"
      style={{ '--longest-name': Math.max(...names.map(({ length }) => length)) }}
    >
      <thead>
        <tr>
          <td />
          <td class="axis" colSpan={names.length}>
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
        {rows.map((row) => {
          const { name: gold, support } = labels[row]!;
          const others = columns.reduce((left, { column }) => left - confusion[row]![column]!, support);
          return (
            <tr key={gold}>
              <th scope="row" title={gold}>
                {gold}
              </th>
              {columns.map(({ column, predicted }) => {
                const [amount, kind] = [confusion[row]![column]!, row === column ? 'right' : 'wrong'];
                if (amount === 0) return <td class={`empty ${kind}`}>0</td>;
                const share = amount / support;
                const description = `Gold ${gold}, ${typeof predicted === 'string' ? 'predicted ' : ''}${columnName(figures, predicted)}: ${count(amount, 'row')}`;
                return (
                  <td
                    class={kind}
                    title={`${description}, ${percent(share, 0)} of that label`}
                    style={{ background: heat(row === column, share) }}
                  >
                    {wrap({ gold, predicted, rows: amount, share }, description, textOf(amount, share))}
                  </td>
                );
              })}
              {only && (
                <td class={others ? 'others' : 'empty'}>{others ? textOf(others, others / support) : 0}</td>
              )}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
