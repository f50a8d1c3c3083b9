import * as vscode from 'vscode';
import { inputError, isError } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import type { RunHeader } from '../../core/runs/run';
import { normalizeLineEnds } from '../../core/source';
import { withSettingsOfRun } from '../../core/studies/useRun';
import { diskPaths } from '../../node/paths';
import { plainText } from '../editor/errors';
import { rewrite } from '../editor/rewrite';
import { runDatasetJob } from '../editor/workspace';

/** Writes the settings of a study's run into its prompt, as an edit that can be undone. */
export async function useSettings(header: RunHeader, viewColumn: vscode.ViewColumn): Promise<void> {
  const { file } = header.prompt;
  const name = baseName(file);
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(file), { viewColumn, preview: false });
  const { document } = editor;
  const { version } = document;
  const before = normalizeLineEnds(document.getText());
  const { text, differing } = withSettingsOfRun(header, before, diskPaths(''));
  if (text !== before) {
    const errorsIn = async (written: string) =>
      (await runDatasetJob('checkFile', { file, text: written, overrides: [] })).diagnostics.filter(isError);
    const [fault] = await errorsIn(text);
    if (fault && (await errorsIn(before)).length === 0)
      throw inputError(
        undefined,
        `${name} was not changed, since it would not run with these settings. ${fault.message}`,
      );
    if (document.version !== version)
      throw inputError(undefined, `${name} was edited meanwhile, so nothing was written. Choose Use again.`);
    await rewrite(editor, text);
  }
  const others = text === before ? 'It has the other settings already.' : 'The other settings are written.';
  const message = differing.length
    ? `${name} still differs from the study in ${differing.join(', ')}, so its figures may differ too. ${others}`
    : text === before && `${name} has these settings already.`;
  if (message) void vscode.window.showInformationMessage(plainText(message));
}
