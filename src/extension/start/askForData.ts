import * as vscode from 'vscode';
import { dataEntries, type Survey } from '../../core/authoring/firstPrompt';
import { isBuiltIn } from '../../core/authoring/firstTemplate';
import { findName } from '../../core/names';
import { withData } from '../../core/prompt/settingEdit';
import { treeAt, withItemAt, withValueAt } from '../../core/settings/yamlEdit';
import { scalarText } from '../../core/settings/yamlText';
import { diskPaths } from '../../node/paths';
import { chooseDataset } from '../editor/chooseDataset';
import { askForGold, askForInput, askToRead } from './questions';

const title = 'Evaluate Prompt';

/** A prompt that names no data. */
export interface Asker {
  file: string;
  /** What its template reads. */
  variables: string[];
  /** Those of them that have a default. */
  defaults: string[];
  /** An application's template may have variables that are the same for every row. */
  isFromApplication: boolean;
}

interface DataAnswers {
  /** The `data` setting, as YAML. */
  data: string;
  /** Variable to its text for every row. */
  constants: Map<string, string>;
}

/** Undefined if the user backs out. */
export async function askForData(asker: Asker): Promise<DataAnswers | undefined> {
  const dataset = await chooseDataset(title, 'Which labelled file should it be measured on?');
  const read = dataset && (await askToRead(dataset.fsPath, title));
  const gold = read && (await askForGold(read.survey, title));
  if (!gold) return undefined;

  const { survey } = read;
  const names = asker.variables.filter((name) => !isBuiltIn(name));
  const inputs: string[] = [];
  const constants = new Map<string, string>();
  for (const name of openVariables(names, asker.defaults, survey)) {
    const answer =
      names.length === 1 && survey.text.length === 1
        ? survey.text[0]
        : await askForInput(survey, gold, name, title, asker.isFromApplication);
    if (answer === undefined) return undefined;
    if (typeof answer === 'string') inputs.push(`${scalarText(name)}: ${scalarText(answer)}`);
    else {
      const prompt = `What does the application pass as ${name}?`;
      const text = await vscode.window.showInputBox({ title, prompt, ignoreFocusOut: true });
      if (text === undefined) return undefined;
      constants.set(name, text);
    }
  }
  const entries = dataEntries({ ...read, promptFile: asker.file, gold: [gold] }, diskPaths(''));
  const data = `{ ${[...entries, ...(inputs.length ? [`inputs: { ${inputs.join(', ')} }`] : [])].join(', ')} }`;
  return { data, constants };
}

function openVariables(names: string[], defaults: string[], survey: Survey): string[] {
  const columns = survey.columns.map(({ name }) => name);
  const unmatched = names.filter((name) => findName(columns, name) < 0);
  const required = unmatched.filter((name) => !defaults.includes(name));
  // If defaults stand in for everything, the last is the likeliest to be the row's.
  return required.length || unmatched.length < names.length ? required : unmatched.slice(-1);
}

/** A prompt's YAML with the answers written in. */
export function withAnswers(yaml: string, { data, constants }: DataAnswers): string {
  return [...constants].reduce(
    (edited, [name, text]) =>
      treeAt(edited, ['inputs'])?.kind === 'list'
        ? withItemAt(
            edited,
            ['inputs'],
            `{ name: ${JSON.stringify(name)}, default: ${JSON.stringify(text)} }`,
          )
        : withValueAt(edited, ['inputs', name], JSON.stringify(text)),
    withData(yaml, treeAt(data)!),
  );
}
