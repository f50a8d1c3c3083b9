import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { baseName } from '../../core/format';
import { withLocalModel } from '../../core/prompt/modelEdit';
import { withFrontMatter } from '../../core/prompt/settingEdit';
import { ownersOf, forgetOwners, templateReader } from '../editor/templateOwners';
import { askForData, withAnswers } from './askForData';

const title = 'Evaluate Prompt';
// A larger one is data.
const longestTemplate = 1_000_000;

/**
 * For an application's file that no prompt names: offers to write one beside it, and gives that. Gives `another` if the
 * document is no such file or the user means another prompt, and undefined if the user backs out.
 */
export async function offerSettingsBeside(
  document: vscode.TextDocument,
): Promise<vscode.Uri | 'another' | undefined> {
  const { uri } = document;
  const length = document.offsetAt(new vscode.Position(document.lineCount, 0));
  if (uri.scheme !== 'file' || length > longestTemplate || (await ownersOf(uri)).length) return 'another';
  const { looksLikeTemplate, settingsFileBeside, surveyTemplate, templateSetting, files } =
    await templateReader();
  if (!looksLikeTemplate(uri.fsPath, files)) return 'another';

  const first = settingsFileBeside(uri.fsPath);
  let file = first;
  for (let number = 2; existsSync(file); number++) file = first.replace(/(?=\.prompty$)/, `-${number}`);
  const write = {
    label: 'Write Settings Beside It',
    detail: `${baseName(file)} will name the data and the model. The messages stay in ${baseName(uri.fsPath)}.`,
  };
  const chosen = await vscode.window.showQuickPick([write, { label: 'Evaluate Another Prompt…' }], {
    title,
    placeHolder: `${baseName(uri.fsPath)} has no settings yet`,
  });
  if (chosen !== write) return chosen && 'another';

  const found = surveyTemplate(uri.fsPath, files);
  const syntax = found.isUnclear ? await askForSyntax() : found.syntax;
  if (found.isUnclear && !syntax) return undefined;
  const { variables } = surveyTemplate(uri.fsPath, files, syntax);
  const prompt = vscode.Uri.file(file);
  const answers = await askForData({ file, variables, defaults: [], isFromApplication: true });
  const model = answers && (await (await import('../models/chooseModel')).askForModel(prompt));
  if (!answers || !model) return undefined;
  const begun = `---\nmetadata:\n  assay:\n    template: ${templateSetting(baseName(uri.fsPath), syntax)}\n---\n`;
  const text = withFrontMatter(file, begun, (yaml) => withLocalModel(withAnswers(yaml, answers), model));
  await vscode.workspace.fs.writeFile(prompt, Buffer.from(text));
  forgetOwners();
  return prompt;
}

async function askForSyntax() {
  const items = [
    { label: '{{ name }}', description: 'Jinja', syntax: 'jinja' as const },
    { label: '{name}', description: 'A Python format string', syntax: 'format' as const },
  ];
  const placeHolder = 'Which of these does the application fill in?';
  return (await vscode.window.showQuickPick(items, { title, placeHolder }))?.syntax;
}
