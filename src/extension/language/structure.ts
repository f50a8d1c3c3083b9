import * as vscode from 'vscode';
import { foldsIn, linksIn, turnsIn } from '../../core/authoring/outline';
import { isHubId, partsOfHubId } from '../../core/models/identity';
import { entriesOf } from '../../core/settings/tree';
import { diskPaths } from '../../node/paths';
import { rangeOf } from '../editor/workspace';
import { draftIn, rangeIn } from './drafts';

export function outlineOf(document: vscode.TextDocument): vscode.DocumentSymbol[] {
  const draft = draftIn(document);
  const symbol = (name: string, detail: string, kind: vscode.SymbolKind, range: vscode.Range) =>
    new vscode.DocumentSymbol(
      name,
      detail,
      kind,
      range,
      range.intersection(document.lineAt(range.start).range)!,
    );
  const turns = turnsIn(draft).map((turn) =>
    symbol(turn.role, turn.opening, vscode.SymbolKind.String, rangeIn(draft, turn)),
  );
  if (!draft.yaml) return turns;
  const front = symbol(
    'Front matter',
    '',
    vscode.SymbolKind.Namespace,
    rangeIn(draft, { start: 0, end: draft.yaml.end }),
  );
  front.children = [...entriesOf(draft.settings)].flatMap(([key, { keyPlace, place }]) =>
    key.trim() ? symbol(key, '', vscode.SymbolKind.Property, rangeOf(keyPlace!).union(rangeOf(place!))) : [],
  );
  return [front, ...turns];
}

export function foldsOf(document: vscode.TextDocument): vscode.FoldingRange[] {
  const draft = draftIn(document);
  return foldsIn(draft).map((span) => {
    const { start, end } = rangeIn(draft, span);
    return new vscode.FoldingRange(start.line, end.line);
  });
}

export function linksOf(document: vscode.TextDocument): vscode.DocumentLink[] {
  const draft = draftIn(document);
  const files = diskPaths('');
  return linksIn(draft).flatMap((link) => {
    const file = files.resolve(link.target, draft.source.file);
    if (link.isModel && (files.exists(file) || !isHubId(link.target))) return [];
    const target = link.isModel
      ? vscode.Uri.parse(`https://huggingface.co/${partsOfHubId(link.target).repository}`)
      : vscode.Uri.file(file);
    return new vscode.DocumentLink(rangeIn(draft, link), target);
  });
}
