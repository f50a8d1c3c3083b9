import * as vscode from 'vscode';
import { baseName } from '../../core/format';
import { withSettings } from '../../core/prompt/settingEdit';
import type { RunHeader } from '../../core/results/run';
import { normalizeLineEnds } from '../../core/source';
import { plainText } from '../errors';
import { rewrite } from '../rewrite';

/** Writes the settings of a study's run into its prompt, as an edit that can be undone. */
export async function useSettings(
  { prompt, study }: RunHeader,
  viewColumn: vscode.ViewColumn,
): Promise<void> {
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(prompt.file), {
    viewColumn,
    preview: false,
  });
  const text = normalizeLineEnds(editor.document.getText());
  const edited = withSettings(prompt.file, text, study!.settings);
  if (edited === text)
    void vscode.window.showInformationMessage(
      plainText(`${baseName(prompt.file)} has these settings already.`),
    );
  else await rewrite(editor, edited);
}
