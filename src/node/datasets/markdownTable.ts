import { inputError, wholeLine } from '../../core/diagnostics';

const rule = /^\s*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?)?\s*$/;
const linesLookedAt = 12;

/** Split at each "|", the line under its header would be a row, with dashes for a label. */
export function refuseMarkdownTable(file: string, text: string): void {
  const lines = text.slice(0, 100_000).split(/\r\n?|\n/, linesLookedAt);
  const at = lines.findIndex(
    (line, i) => rule.test(line) && line.includes('--') && lines[i - 1]?.includes('|'),
  );
  // A quoted cell of a CSV file may hold such a table.
  if (at < 0 || lines.slice(0, at).join().split('"').length % 2 === 0) return;
  throw inputError(
    wholeLine(file, at + 1),
    'This is a Markdown table, which Assay does not read. Remove this line of dashes and any text around the table, or save the table as CSV.',
  );
}
