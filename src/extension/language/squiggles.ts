import * as vscode from 'vscode';
import { wholeLine, type Diagnostic, type Place } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import { isPromptFile } from '../../core/prompt/prompty';
import { find } from '../../core/settings/tree';
import { rangeOf } from '../editor/workspace';
import { draftIn } from './drafts';

export function squiggleAt(place: Place, { severity, message, detail }: Diagnostic): vscode.Diagnostic {
  const { Error, Warning, Information, Hint } = vscode.DiagnosticSeverity;
  // The editor's own hints are three faint dots, which suits a file that may not be meant for Assay.
  const level = { error: Error, warning: Warning, hint: detail?.code === 'lateText' ? Information : Hint }[
    severity
  ];
  return Object.assign(new vscode.Diagnostic(rangeOf(place), message, level), { source: 'Assay' });
}

/** A diagnostic in another file also shows on the setting that leads there, which is where the user is looking. */
export function squiggleIn(
  document: vscode.TextDocument,
  detail: Diagnostic,
  templates: string[],
): vscode.Diagnostic {
  const file = document.uri.fsPath;
  const { place, message } = detail;
  if (place?.file === file) return squiggleAt(place, detail);
  const { settings } = draftIn(document);
  const keys = [
    detail.detail?.code === 'strayGold' ? 'labels' : isPromptFile(place?.file ?? '') ? 'prompts' : 'data',
    'data',
    'prompts',
  ];
  const named = detail.dataset?.place?.file === file ? detail.dataset.place : undefined;
  const ofTemplate =
    place && templates.includes(place.file) ? find(settings, ['template'])?.place : undefined;
  const anchor =
    ofTemplate ??
    named ??
    keys.map((key) => find(settings, [key])?.keyPlace).find(Boolean) ??
    wholeLine(file, 1);
  if (!place) return squiggleAt(anchor, detail);
  const squiggle = squiggleAt(anchor, {
    ...detail,
    message: `${baseName(place.file)}:${place.line}: ${message}`,
  });
  const location = new vscode.Location(vscode.Uri.file(place.file), rangeOf(place));
  squiggle.relatedInformation = [new vscode.DiagnosticRelatedInformation(location, 'It is here.')];
  return squiggle;
}
