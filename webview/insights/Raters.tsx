import type { RatersReport } from '../../src/core/analysis/raters';
import { ratersSection } from '../../src/report/evidenceTables';
import { FigureTable } from '../FigureTable';

const mostRaters = 500;

export function Raters({ report }: { report: RatersReport }) {
  const { table, notes } = ratersSection(report, mostRaters);
  return (
    <div class="raters">
      <p>{notes.join(' ')}</p>
      <FigureTable table={table} />
    </div>
  );
}
