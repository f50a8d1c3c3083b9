import * as vscode from 'vscode';
import type { Beginning, Survey } from '../../core/authoring/firstPrompt';
import { neededDataSetting } from '../../core/data/neededSetting';
import { diagnosticsIn } from '../../core/diagnostics';
import { baseName, count } from '../../core/format';
import { settlements } from '../../core/gold/doubtfulGold';
import { quote } from '../../core/names';
import { parseOverride, textOverride, type Override } from '../../core/settings/overrides';
import { plainText } from '../editor/errors';
import { runDatasetJob } from '../editor/workspace';

// Questions about what Assay cannot tell from a dataset itself. Each gives undefined if the user backs out.

const likelyValues: Partial<Record<string, string>> = {
  columns: '[text, label]',
  encoding: 'windows-1252',
  header: '',
  delimiter: '',
  sheet: '',
  label: '',
};

export function askToRead(
  file: string,
  title: string,
): Promise<(Beginning & { survey: Survey }) | undefined> {
  return askingHowToRead(file, title, async (overrides) => ({
    file,
    overrides,
    survey: await runDatasetJob('surveyDataset', { file, overrides }),
  }));
}

/** Does some work that reads a dataset, asking for the setting that its reader wants, if it wants one. */
export async function askingHowToRead<T>(
  file: string,
  title: string,
  work: (overrides: Override[]) => Promise<T>,
): Promise<T | undefined> {
  const answers = new Map<string, string>();
  for (;;) {
    try {
      const overrides = [...answers].map(([key, yaml]) => parseOverride(`data.${key}=${yaml}`));
      const progress = {
        location: vscode.ProgressLocation.Window,
        title: plainText(`Reading ${baseName(file)}`),
      };
      return await vscode.window.withProgress(progress, () => work(overrides));
    } catch (thrown) {
      const { message, place, detail } = diagnosticsIn(thrown)[0]!;
      if (place && place.file !== file) throw thrown;
      const key = neededDataSetting(detail);
      if (key === undefined || !(key in likelyValues)) throw thrown;
      const value = await vscode.window.showInputBox({
        title: `${title}: data.${key}`,
        prompt: plainText(message),
        value: answers.get(key) ?? likelyValues[key],
        ignoreFocusOut: true,
      });
      if (value === undefined) return undefined;
      answers.set(key, value);
    }
  }
}

/** Does some work with a dataset's gold, asking what each doubtful value in it means. */
export async function settlingGold<T>(
  overrides: Override[],
  title: string,
  work: (overrides: Override[]) => Promise<T>,
): Promise<T | undefined> {
  try {
    return await work(overrides);
  } catch (thrown) {
    const { detail } = diagnosticsIn(thrown)[0]!;
    if (detail?.code !== 'doubtfulGold') throw thrown;
    const chosen = await vscode.window.showQuickPick(
      settlements(detail).map((one) => ({ label: one.title, to: one.label })),
      { title, placeHolder: `What does the gold value ${quote(detail.value)} mean?`, ignoreFocusOut: true },
    );
    return (
      chosen &&
      settlingGold([...overrides, textOverride(`data.relabel.${detail.value}`, chosen.to)], title, work)
    );
  }
}

/** The `likely` ones first. Each takes one line, since the list shows only eight items of two lines. */
function columnItems({ columns }: Survey, likely: string[], except: string[] = []) {
  const rankOf = (name: string) => (likely.includes(name) ? likely.indexOf(name) : likely.length);
  return columns
    .filter(({ name }) => !except.includes(name))
    .sort((a, b) => rankOf(a.name) - rankOf(b.name))
    .map(({ name, distinct, firstValue }) => ({
      label: name,
      description: `${count(distinct, 'distinct value')} · ${firstValue.replace(/\s+/g, ' ')}`,
      picked: likely.includes(name),
    }));
}

/** The list scrolls, and shows little sign of it. */
function titleOver(items: unknown[], title: string): string {
  return `${title} (${count(items.length, 'column')})`;
}

export async function askForGold(survey: Survey, title: string): Promise<string | undefined> {
  if (survey.isGoldSure) return survey.gold[0];
  const placeHolder = survey.gold.length
    ? 'Which column holds the right label?'
    : 'No column looks like labels. Choose one, or add labels first with Label Rows';
  const items = columnItems(survey, survey.gold);
  return (await vscode.window.showQuickPick(items, { title: titleOver(items, title), placeHolder }))?.label;
}

const noGoldYet = {
  label: 'No Column Yet',
  description: 'Name the labels, and give them to rows yourself',
  alwaysShow: true,
};

/** The same, where several columns can be gold: as JSON fields, or as a column for each label. None, if there is no gold yet. */
export async function askForGoldColumns(survey: Survey, title: string): Promise<string[] | undefined> {
  const { labelColumns, gold, extracted, isGoldSure } = survey;
  if (labelColumns.length + extracted.length === 0) {
    if (isGoldSure) return gold.slice(0, 1);
    if (survey.columns.every(({ name, distinct }) => distinct === 0 || survey.text.includes(name))) return [];
    const columns = columnItems(survey, gold);
    const one = await vscode.window.showQuickPick(
      gold.length ? [...columns, noGoldYet] : [noGoldYet, ...columns],
      {
        title: titleOver(columns, title),
        placeHolder: 'Which column holds the right label?',
      },
    );
    return one && (one === noGoldYet ? [] : [one.label]);
  }
  const items = columnItems(
    survey,
    labelColumns.length ? labelColumns : [...gold.slice(0, isGoldSure ? 1 : 0), ...extracted],
  );
  const chosen = await vscode.window.showQuickPick([...items, noGoldYet], {
    title: titleOver(items, title),
    placeHolder:
      'Which columns hold the right answers? Several become the labels, or the fields of a JSON reply',
    canPickMany: true,
  });
  if (chosen?.includes(noGoldYet)) return [];
  return chosen?.length ? chosen.map(({ label }) => label) : undefined;
}

/** For Label Rows: the column whose blank cells to fill, or none for a new one. */
export async function askForBegunGold({ begun }: Survey, title: string): Promise<string[] | undefined> {
  const items = begun
    .filter(({ labels }) => labels.length)
    .map(({ name, labels }) => ({ label: name, description: labels.join(', ') }));
  if (items.length === 0) return [];
  const fresh = { label: 'A New Column', description: '' };
  const chosen = await vscode.window.showQuickPick([...items, fresh], {
    title,
    placeHolder: 'Which column should your labels go into?',
  });
  return chosen && (chosen === fresh ? [] : [chosen.label]);
}

export async function askForTexts(
  survey: Survey,
  gold: string[],
  title: string,
): Promise<string[] | undefined> {
  const likely = survey.text.filter((name) => !gold.includes(name));
  if (likely.length === 1) return likely;
  const placeHolder = 'Which columns should the model read? Leave out any that gives the label away';
  const items = columnItems(survey, likely, gold);
  const chosen = await vscode.window.showQuickPick(items, {
    title: titleOver(items, title),
    placeHolder,
    canPickMany: true,
  });
  return chosen?.length ? chosen.map(({ label }) => label) : undefined;
}

const sameForAll = {
  label: 'The Same Text for Every Row…',
  description: 'It does not come from a column',
  alwaysShow: true,
};

/** A column's name, or `{ isConstant }` where that is offered. */
export async function askForInput(
  survey: Survey,
  gold: string,
  variable: string,
  title: string,
  mayBeConstant = false,
): Promise<string | { isConstant: true } | undefined> {
  const items = columnItems(survey, survey.text, [gold]);
  const chosen = await vscode.window.showQuickPick(mayBeConstant ? [...items, sameForAll] : items, {
    title: titleOver(items, title),
    placeHolder: `Which column is ${mayBeConstant ? quote(variable) : `{{ ${variable} }}`}?`,
  });
  return chosen === sameForAll ? { isConstant: true } : chosen?.label;
}
