import { Parser } from 'saxen';
import { needsDataSetting } from '../../core/data/neededSetting';
import { isMostlyEmpty, limits, pastLimit } from '../../core/data/table';
import { inputError, wholeLine } from '../../core/diagnostics';
import { count } from '../../core/format';
import { quote } from '../../core/names';
import { addressOf, withoutPrefix, type CellAddress } from './workbookNotes';

/** What a sheet's values span from A1, with the cells that lie furthest down and right. */
function extentOf(xml: string) {
  const extent = { rows: 0, columns: 0, values: 0, lowest: '', rightmost: '', writtenRows: 0 };
  let cell: (CellAddress & { reference: string }) | undefined;
  new Parser()
    .on('openTag', (name, attributes) => {
      const element = withoutPrefix(name);
      if (element === 'row')
        extent.writtenRows = Math.max(extent.writtenRows + 1, Number(attributes().r) || 0);
      if (element === 'c') {
        const reference = attributes().r ?? '';
        cell = { reference, ...addressOf(reference) };
        if (!(cell.row > 0)) throw new Error(`a cell has the address ${quote(reference)}`);
        extent.writtenRows = Math.max(extent.writtenRows, cell.row);
      }
      if (!cell || (element !== 'v' && element !== 'is')) return;
      const [{ reference, column }, row] = [cell, extent.writtenRows];
      extent.values++;
      if (row > extent.rows) [extent.rows, extent.lowest] = [row, reference];
      if (column >= extent.columns) [extent.columns, extent.rightmost] = [column + 1, reference];
      cell = undefined;
    })
    .parse(xml);
  return extent;
}

/** The library that reads a workbook fills in every cell up to a sheet's last, so one far cell can take all memory. */
export function checkSheetExtents(file: string, sheets: { name: string; xml: string }[]): void {
  let [cells, values, rows] = [0, 0, 0];
  for (const { name, xml } of sheets) {
    const extent = extentOf(xml);
    cells += extent.rows * extent.columns;
    values += extent.values;
    rows += extent.writtenRows;
    if (extent.columns > limits.columns || cells > limits.cells || isMostlyEmpty(cells, values)) {
      const corners = [...new Set([extent.lowest, extent.rightmost])].join(' and ');
      const limit =
        extent.columns > limits.columns
          ? `${count(limits.columns)} columns`
          : cells > limits.cells
            ? `${count(limits.cells)} cells`
            : `${count(limits.mostlyEmptyCells)} cells that are nearly all empty`;
      throw inputError(
        wholeLine(file, extent.rows),
        `With ${corners} of the sheet ${quote(name)}, the workbook spans more than ${limit}, which is the limit. Delete what lies outside the table, or name the table's sheet with data.sheet.`,
        needsDataSetting('sheet'),
      );
    }
    // Room for a title and a header, and for a few sheets that are formatted to their last row.
    if (extent.writtenRows > limits.rows + 100 || rows > 5 * limits.rows) throw pastLimit(file, 'rows');
  }
}
