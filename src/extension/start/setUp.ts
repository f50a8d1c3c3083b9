import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { isError } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import { isHubId } from '../../core/models/identity';
import { withLocalModel } from '../../core/prompt/modelEdit';
import { hasOwnSettings, parsePrompt, type Prompt } from '../../core/prompt/prompty';
import { withFrontMatter } from '../../core/prompt/settingEdit';
import { namesRead } from '../../core/prompt/variables';
import { applyOverrides } from '../../core/settings/overrides';
import { entriesOf, find } from '../../core/settings/tree';
import { scalarText } from '../../core/settings/yamlText';
import { diskPaths } from '../../node/paths';
import { rewrite } from '../editor/rewrite';
import { saveOwnEdit } from '../editor/saveOwnEdit';
import { templateReader } from '../editor/templateOwners';
import { askForData, withAnswers, type Asker } from './askForData';

const title = 'Evaluate Prompt';
const files = diskPaths('');

/** Whether a prompt names no data, and no model that Assay can ask. One with an error in its syntax lacks neither yet. */
export function lacksOf(document: vscode.TextDocument): { prompt: Prompt; data: boolean; model: boolean } {
  const { prompt, diagnostics } = parsePrompt(document.uri.fsPath, document.getText());
  if (diagnostics.some(isError)) return { prompt, data: false, model: false };
  const settings = applyOverrides(prompt.settings, []);
  const model = find(settings, ['model']);
  const id = find(model, ['id']);
  const isElsewhere = ['url', 'baseline', 'column'].some((key) => entriesOf(model).has(key));
  const isLocal =
    id?.kind === 'text' && (isHubId(id.text) || files.exists(files.resolve(id.text, prompt.source.file)));
  return {
    prompt,
    data: find(settings, ['data', 0, 'file'])?.kind !== 'text',
    model: !isElsewhere && !isLocal,
  };
}

/** Asks for what a prompt lacks, and writes it down. Gives the file to evaluate, or undefined if the user backs out. */
export async function setUp(uri: vscode.Uri): Promise<vscode.Uri | undefined> {
  const document = await vscode.workspace.openTextDocument(uri);
  const { prompt, ...lacks } = lacksOf(document);
  if (!lacks.data && !lacks.model) return uri;
  const study = vscode.Uri.file(uri.fsPath.replace(/\.prompty$/i, '.assay.yaml'));
  const isForeign = !hasOwnSettings(prompt);
  if (isForeign && existsSync(study.fsPath))
    return (await vscode.window.showTextDocument(study, { preview: false })).document.uri;

  const { askForModel } = await import('../models/chooseModel');
  const data = lacks.data ? await askForData(await askerOf(prompt)) : null;
  const model = data !== undefined && lacks.model ? await askForModel(uri) : '';
  const place =
    data === undefined || model === undefined ? undefined : isForeign ? await askForPlace(uri, study) : uri;
  if (!place) return undefined;

  if (place === study) {
    const settings = { ...(data && { data: data.data }), ...(model && { model: scalarText(model) }) };
    const entries = Object.entries({ prompts: `[${scalarText(baseName(uri.fsPath))}]`, ...settings });
    await vscode.workspace.fs.writeFile(
      study,
      Buffer.from(entries.map((entry) => `${entry.join(': ')}\n`).join('')),
    );
    await vscode.window.showTextDocument(study, { preview: false });
    return study;
  }
  const wasSaved = !document.isDirty;
  const keepsModel = find(prompt.frontMatter, ['model']) !== undefined && isForeign;
  const edited = withFrontMatter(uri.fsPath, document.getText(), (yaml) => {
    const named = data ? withAnswers(yaml, data) : yaml;
    return model ? withLocalModel(named, model, keepsModel) : named;
  });
  await rewrite(await vscode.window.showTextDocument(document), edited);
  if (wasSaved) await saveOwnEdit(document);
  return uri;
}

async function askerOf(prompt: Prompt): Promise<Asker> {
  const { source, inputs } = prompt;
  const { templateNamedIn, surveyTemplate, files: edited } = await templateReader();
  const template = templateNamedIn(source.file, source.text, edited);
  return {
    file: source.file,
    variables: template
      ? surveyTemplate(template.file, edited, template.syntax).variables
      : namesRead(prompt),
    defaults: [...inputs].flatMap(([name, input]) => (input.default === undefined ? [] : name)),
    isFromApplication: template !== undefined,
  };
}

async function askForPlace(prompt: vscode.Uri, study: vscode.Uri): Promise<vscode.Uri | undefined> {
  const items = [
    {
      label: 'In This Prompt',
      detail: 'Under metadata.assay, which other Prompty tools leave alone',
      uri: prompt,
    },
    {
      label: 'In a Study Beside It',
      detail: `${baseName(study.fsPath)}, for a prompt that is not yours to edit`,
      uri: study,
    },
  ];
  return (
    await vscode.window.showQuickPick(items, { title, placeHolder: 'Where should your answers be written?' })
  )?.uri;
}
