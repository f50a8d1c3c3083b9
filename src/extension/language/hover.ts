import * as vscode from 'vscode';
import { mostListedValues } from '../../core/authoring/facts';
import { wordAt, type Word } from '../../core/authoring/vocabulary';
import { opensAsText } from '../../core/data/table';
import { baseName, count } from '../../core/format';
import { literalPattern } from '../../core/names';
import type { Checker } from './checker';
import { rangeIn, spotAt } from './drafts';

const mostShown = 8;
// A header is near the top, and so is a JSON file's first row.
const searchedLines = 200;

/** Users' texts go in a code block, where nothing is a link or a picture. */
export function asCode(lines: string[]): string {
  return lines.map((line) => `    ${line.replace(/\s*[\r\n\u2028\u2029]\s*/g, ' ')}\n`).join('');
}

export function documentationOf({ meaning, column, values = [] }: Word): vscode.MarkdownString | undefined {
  const lines = values.slice(0, mostShown + 1);
  const text = new vscode.MarkdownString(meaning);
  if (column) {
    const { file, rows, distinct, isGold } = column;
    text.appendText(
      `${isGold ? 'The gold column' : 'A column'} of ${baseName(file)}, with ${count(distinct, 'distinct value')} in ${count(rows, 'row')}.`,
    );
    const width = count(column.values[0]?.[1] ?? 0).length;
    const areCounted = distinct <= mostListedValues && distinct < rows;
    lines.push(
      ...column.values.map(([value, times]) =>
        areCounted ? `${count(times).padStart(width)}  ${value}` : value,
      ),
    );
  }
  if (lines.length)
    text.appendMarkdown(
      `\n\n${asCode(lines.length > mostShown ? [...lines.slice(0, mostShown), '…'] : lines)}`,
    );
  return text.value ? text : undefined;
}

export async function hoverAt(
  document: vscode.TextDocument,
  position: vscode.Position,
  checker: Checker,
): Promise<vscode.Hover | undefined> {
  const spot = await spotAt(document, position, checker);
  const word = spot && wordAt(spot.draft, spot.cursor, spot.facts);
  const text = word && documentationOf(word);
  return text && new vscode.Hover(text, rangeIn(spot.draft, spot.cursor));
}

/** A variable, or a setting's column, goes to where the dataset names it. */
export async function columnAt(
  document: vscode.TextDocument,
  position: vscode.Position,
  checker: Checker,
): Promise<vscode.LocationLink[]> {
  const spot = await spotAt(document, position, checker);
  const column = spot && wordAt(spot.draft, spot.cursor, spot.facts)?.column;
  if (!column || !opensAsText(column.file)) return [];
  const data = await vscode.workspace.openTextDocument(column.file);
  const top = data.getText(new vscode.Range(0, 0, searchedLines, 0));
  const found = [column.name, column.name.split('.').at(-1)!]
    .map((name) =>
      new RegExp(`(?<=(?:^|[",;\\t|]) ?)${literalPattern(name)}(?= ?(?:$|[",;\\t|]))`, 'mu').exec(top),
    )
    .find(Boolean);
  const [start, length] = [found?.index ?? 0, found?.[0].length ?? 0];
  const targetRange = new vscode.Range(data.positionAt(start), data.positionAt(start + length));
  return [{ originSelectionRange: rangeIn(spot.draft, spot.cursor), targetUri: data.uri, targetRange }];
}
