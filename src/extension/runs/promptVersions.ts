import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { baseName, dateAndTime } from '../../core/format';
import { withSecretsOf } from '../../core/prompt/secrets';
import type { PromptRecord } from '../../core/runs/promptRecord';
import type { RunHeader } from '../../core/runs/run';
import { plainText } from '../editor/errors';
import { readOnlyDocument } from '../page/readOnlyDocuments';
import { rewrite } from '../editor/rewrite';

type Version = Pick<PromptRecord, 'file' | 'text'>;

/** Shows the settings and the application's file, each if it differs. The latter is left in front. */
export async function diffPrompts(
  first: RunHeader,
  second: RunHeader,
  viewColumn: vscode.ViewColumn,
): Promise<void> {
  const show = async (before: Version, after: Version) => {
    const [left, right] = [before, after].map(({ file, text }) => readOnlyDocument(baseName(file), text));
    const names =
      before.file === after.file
        ? [first, second].map(({ started }) => dateAndTime(started))
        : [before, after].map(({ file }) => baseName(file));
    const lead = before.file === after.file && second.prompt.template ? `${baseName(after.file)}: ` : '';
    await vscode.commands.executeCommand('vscode.diff', left, right, lead + names.join(' ↔ '), {
      viewColumn,
      preview: false,
    });
  };
  const [before, after] = [first.prompt, second.prompt];
  const hasOtherTemplate = before.template?.text !== after.template?.text;
  if (before.text !== after.text || !hasOtherTemplate) await show(before, after);
  if (hasOtherTemplate) await show(before.template ?? before, after.template ?? after);
}

/** Edits that can be undone, and are not saved. The application's file is edited only if the user agrees. */
export async function restorePrompt({ prompt }: RunHeader): Promise<void> {
  const { template } = prompt;
  const text = template && (await templateToRestore(template));
  if (text === 'cancelled') return;
  await restore(prompt.file, (current) => withSecretsOf(current, prompt.text));
  if (template && text) await restore(template.file, () => text.restored);
}

/** Undefined if the file is as the run read it, or is to stay as it is. */
async function templateToRestore({ file, text }: Version) {
  const { restoredTemplateText, storedTemplateText } =
    await import('../../core/prompt/templateFile/storedText');
  const current = existsSync(file) ? (await vscode.workspace.openTextDocument(file)).getText() : '';
  if (storedTemplateText(file, current) === text) return undefined;
  const [both, settings] = ['Restore Both', 'Only the Settings'];
  const choice = await vscode.window.showInformationMessage(
    plainText(`Restore ${baseName(file)} too?`),
    { modal: true, detail: "It is the application's file, and has changed since this run." },
    both,
    settings,
  );
  if (!choice) return 'cancelled';
  return choice === both ? { restored: restoredTemplateText(file, current, text) } : undefined;
}

async function restore(file: string, textFor: (current: string) => string): Promise<void> {
  const uri = vscode.Uri.file(file);
  if (!existsSync(file)) await vscode.workspace.fs.writeFile(uri, new Uint8Array());
  const editor = await vscode.window.showTextDocument(uri, {
    preview: false,
    viewColumn: vscode.ViewColumn.One,
  });
  await rewrite(editor, textFor(editor.document.getText()));
}
