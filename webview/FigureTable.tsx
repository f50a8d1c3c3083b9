import type { ComponentChildren } from 'preact';
import type { Table } from '../src/report/document';

interface Props {
  table: Table;
  /** Makes a row's name lead to the rows behind it. */
  link?: (row: number, text: string) => ComponentChildren;
}

export function FigureTable({
  table: { title, header, rows, strong },
  link = (_, text) => <bdi>{text}</bdi>,
}: Props) {
  return (
    <section class="labels">
      <h2>{title}</h2>
      <div class="scrolls">
        <table class="figures" aria-label={title}>
          <thead>
            <tr>{header.map((name) => (name ? <th scope="col">{name}</th> : <td />))}</tr>
          </thead>
          <tbody>
            {rows.map(([name, ...cells], i) => (
              <tr class={strong?.includes(i) ? 'strong' : undefined}>
                <th scope="row" title={name}>
                  {link(i, name!)}
                </th>
                {cells.map((cell) => (
                  <td>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
