import { renderToString } from 'preact-render-to-string';
import { BarChart } from '../charts/BarChart';
import { LineChart } from '../charts/LineChart';
import { MatrixTable } from '../charts/MatrixTable';
import { replaceControls } from '../core/controlCharacters';
import { mostConfusedLabels, mostMatrixLabels } from '../core/tasks/single/confusion';
import { isRightAligned, tableOfFacts, type Block, type ReportDocument, type Table } from './document';

const style = `
:root { color-scheme: light dark; --right: #2f7fd6; --wrong: #e0483e; --line: color-mix(in srgb, currentColor 16%, transparent); }
body { max-width: 1100px; margin: 32px auto; padding: 0 20px; font: 14px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: break-word; }
h2 { margin-top: 40px; padding-top: 16px; border-top: 1px solid var(--line); }
h3, figcaption { margin: 24px 0 6px; font-size: 1em; font-weight: 600; }
.scrolls { overflow-x: auto; }
.plain { border-collapse: collapse; }
.plain :is(th, td) { padding: 4px 18px 4px 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
.plain .number { text-align: right; white-space: nowrap; }
th { font-weight: normal; }
thead th, .quiet, .axis, .empty { opacity: 0.7; }
.strong { font-weight: 600; }
.caution { padding: 6px 12px; border-left: 3px solid #c89b00; background: color-mix(in srgb, currentColor 5%, transparent); }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 380px), 1fr)); gap: 0 32px; }
.confusion tbody td { min-width: 44px; padding: 3px 4px; border-radius: 3px; text-align: center; print-color-adjust: exact; }
.confusion td.right { box-shadow: inset 0 0 0 1px var(--right); }
.confusion .axis { font-style: italic; text-align: center; }
.confusion :is(.corner, tbody th) { padding-right: 8px; text-align: right; }
.upright thead :is(th, .corner) { vertical-align: bottom; }
.upright thead span { max-height: 200px; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; writing-mode: vertical-rl; rotate: 180deg; }
pre { padding: 12px; border: 1px solid var(--line); border-radius: 4px; white-space: pre-wrap; }
`;

/** One file, with no script and nothing to fetch. */
export function toHtml({ title, blocks }: ReportDocument): string {
  const page = renderToString(
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title}</title>
        <style dangerouslySetInnerHTML={{ __html: style }} />
      </head>
      <body>
        <h1>{title}</h1>
        {blocks.map((block) => (
          <BlockView block={block} />
        ))}
      </body>
    </html>,
  );
  return `<!doctype html>\n${replaceControls(page, (code) => `&#x${code};`)}\n`;
}

function BlockView({ block }: { block: Block }) {
  switch (block.kind) {
    case 'heading':
      return <h2>{block.text}</h2>;
    case 'paragraph':
      return <p>{block.text}</p>;
    case 'caution':
      return <p class="caution">{block.text}</p>;
    case 'table':
      return <TableView table={block} />;
    case 'facts':
      return <TableView table={tableOfFacts(block)} />;
    case 'matrix': {
      const only =
        block.figures.labels.length > mostMatrixLabels ? mostConfusedLabels(block.figures) : undefined;
      return only?.length === 0 ? null : (
        <>
          <h3>{only ? 'Confusion matrix of the most confused labels' : block.table.title}</h3>
          <div class="scrolls">
            <MatrixTable figures={block.figures} only={only} />
          </div>
          {only && <TableView table={block.table} />}
        </>
      );
    }
    case 'charts':
      return (
        <div class="charts">
          {block.bars?.map((chart) => (
            <BarChart {...chart} />
          ))}
          {block.lines?.map((chart) => (
            <LineChart {...chart} />
          ))}
        </div>
      );
    case 'code':
      return block.text.trim() === '' ? null : (
        <>
          {block.forPaper ? <h3>{block.title}</h3> : <h2>{block.title}</h2>}
          {/* A browser drops a line break that directly follows the tag. */}
          <pre>{block.text.replace(/^\n/, '\n\n')}</pre>
        </>
      );
  }
}

function TableView({ table }: { table: Table }) {
  const kindOf = (column: number) => (isRightAligned(table, column) ? 'number' : undefined);
  return (
    <>
      <h3>{table.title}</h3>
      <div class="scrolls">
        <table class="plain">
          <thead>
            <tr>
              {table.header.map((name, i) => (
                <th scope="col" class={kindOf(i)}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {table.rows.map((cells, row) => (
              <tr class={table.strong?.includes(row) ? 'strong' : undefined}>
                {cells.map((cell, i) => (
                  <td class={kindOf(i)} dir="auto">
                    {cell}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}
