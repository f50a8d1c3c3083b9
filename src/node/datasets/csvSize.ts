import { limits, pastLimit } from '../../core/data/table';

const [quote, lineFeed, carriageReturn, space] = [34, 10, 13, 32];
// For a title and a header, which are no rows.
const spareLines = 100;

/**
 * Refuses delimited text that is past the limits, before any cell is made. One that is close to the limit on rows is
 * left to the exact check. `hasQuoting` says whether a quote at the start of a cell encloses it.
 */
export function checkDelimitedSize(file: string, text: string, delimiter: string, hasQuoting: boolean): void {
  if (text.length < 2 * limits.rows) return;
  const mark = delimiter.charCodeAt(0);
  let [rows, wideRows, cells, widest] = [0, 0, 0, 0];
  let [inRow, isFilled, startsCell] = [1, false, true];
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : lineFeed;
    if (code === mark && (delimiter.length === 1 || text.startsWith(delimiter, at))) {
      inRow++;
      startsCell = true;
    } else if (code === lineFeed || code === carriageReturn) {
      if (isFilled || inRow > 1) cells += inRow;
      if (isFilled) rows++;
      if (hasQuoting && rows > limits.rows + spareLines) throw pastLimit(file, 'rows');
      // A reading without quoting is only a trial, in which the delimiters inside a cell count too.
      if (hasQuoting && inRow > limits.columns && ++wideRows > spareLines) throw pastLimit(file, 'columns');
      widest = Math.max(widest, inRow);
      // The header's cells do not count.
      if (cells - widest > limits.cells && inRow > 1) throw pastLimit(file, 'cells');
      [inRow, isFilled, startsCell] = [1, false, true];
    } else if (code === quote && startsCell && hasQuoting) {
      const end = closingQuote(text, at);
      isFilled ||= end > at + 1;
      at = end;
      startsCell = false;
    } else if (code > space) {
      isFilled = true;
      startsCell = false;
    }
  }
}

/** Or the text's last character, if there is none. */
function closingQuote(text: string, opening: number): number {
  let at = text.indexOf('"', opening + 1);
  while (at >= 0 && text.charCodeAt(at + 1) === quote) at = text.indexOf('"', at + 2);
  return at < 0 ? text.length - 1 : at;
}
