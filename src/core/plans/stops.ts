import { labelMatcher, valueMatcher } from '../data/labels';
import { needsDataSetting } from '../data/neededSetting';
import { meansNoValue } from '../data/noValue';
import { error, inputError, warning, wholeLine, type Diagnostic, type SettingChoice } from '../diagnostics';
import { baseName, count } from '../format';
import { labelsByValue } from '../gold/guessColumns';
import { requireOneValue } from '../gold/items';
import { ratersColumnOf } from '../gold/raters';
import { labelRowsAdvice } from '../gold/noGoldYet';
import { quoteGoldColumns } from '../gold/opened';
import { votesIn } from '../gold/votes';
import { findName, nearestName, quote } from '../names';
import { groupsOf } from '../parts/groups';
import { onTestPart, type Prepared } from '../parts/prepare';
import { predictorFor } from '../predictors/kinds/predictorFor';
import type { BoundPrompt } from '../prompt/boundPrompt';
import type { ReadSettings } from '../settings/read';
import type { Settings } from '../settings/schema';
import { taskFor } from '../tasks/kinds/taskFor';
import type { Bound } from './bind';
import { pairOf } from './pair';

/** Settings and columns that are probably not what was meant, and would change the figures. Errors stop the run. */
export function doubtsAboutPlan(bound: Bound, read: ReadSettings): Diagnostic[] {
  requireOneValue(bound.data.dataset, columnsUsed(bound, read));
  ratersColumnOf(bound.data);
  pairOf(bound, read);
  return [...headerAsRow(bound, read), ...goldByAnotherName(bound, read), ...mistypedRelabels(bound, read)];
}

/** The columns whose cells the model sees. */
function columnsSeen({ bindings, textColumns }: BoundPrompt, settings: Settings): number[] {
  const given = { prompt: [...bindings.columnsRead, ...textColumns], text: textColumns, predictions: [] };
  return [...new Set(given[predictorFor(settings).reads])];
}

/** Those that a row's prediction, group and part depend on. */
function columnsUsed({ data: { dataset }, prompt }: Bound, { settings }: ReadSettings): number[] {
  const predictions = findName(dataset.columns, settings.model?.column ?? '');
  const given = prompt.isTextUnclear ? [] : [...columnsSeen(prompt, settings), ...prompt.textColumns];
  return [
    ...given,
    settings.model?.column ? predictions : -1,
    dataset.groupColumn ?? -1,
    dataset.splitColumn ?? -1,
  ].filter((column) => column >= 0);
}

const leastRowsForValue = 3;

function goldByAnotherName(
  { data, prepared: { labelled }, prompt }: Bound,
  { settings }: ReadSettings,
): Diagnostic[] {
  const { columns, gold, text = [] } = data.dataset;
  const read = columnsSeen(prompt, settings);
  const amountOf = (valueOf: (row: (typeof labelled)[number]) => string) =>
    new Set(labelled.map(valueOf)).size;
  return read.flatMap((column) => {
    const values = labelsByValue(labelled, column, (row) => row.gold)?.size;
    if (values === undefined) return [];
    // Before `relabel` merges any, gold may have more values than there are labels.
    const isOneToOne = [amountOf((row) => row.gold), amountOf(({ cells }) => cells[gold[0]!]!)].includes(
      values,
    );
    const name = quote(columns[column]!);
    const allowing: SettingChoice = {
      title: `Let the model read ${name}, with data.text`,
      setting: ['data', 'text'],
      value: [...new Set([...prompt.textColumns, column])].map((one) => columns[one]!),
    };
    return isOneToOne &&
      read.length > 1 &&
      !text.includes(column) &&
      labelled.length >= leastRowsForValue * values
      ? error(
          data.placeOf('label'),
          `The model reads the column ${name}, which has one value for each label, and so gives the answer away. Remove it from the prompt. If the model is meant to have it, list it in data.text.`,
          { code: 'unsettled', choices: [allowing] },
        )
      : warning(
          data.placeOf('label'),
          `The model reads the column ${name}, whose few values each go with one label. If it is gold by another name, remove it from the prompt.`,
        );
  });
}

/** Without `labels`, the value that a mistyped key was meant for becomes a label of its own. */
function mistypedRelabels({ data, prompt }: Bound, { settings }: ReadSettings): Diagnostic[] {
  const { relabel = {} } = data.settings;
  const targetOf = valueMatcher(Object.values(relabel));
  const unmapped = prompt.labels.map(({ name }) => name).filter((name) => targetOf(name) === undefined);
  return (settings.labels ? [] : Object.keys(relabel)).flatMap((key) => {
    const meant = nearestName(key, meansNoValue(key) ? unmapped.filter(meansNoValue) : unmapped);
    // A key that maps to that label corrects a typo which the file no longer has.
    if (meant === undefined || /\d/.test(key) || labelMatcher(prompt.labels)(key) !== undefined) return [];
    const [votesOf, match] = [votesIn(data.dataset, {}, [{ name: key, answers: [] }]), valueMatcher([key])];
    if (data.dataset.table.records.some((row) => votesOf(row).some(match))) return [];
    const message = `No row has the gold value ${quote(key)}. Did you mean ${quote(meant)}? If not, remove it from data.relabel, or list the labels.`;
    return error(data.placeOf('relabel'), message, { code: 'mistypedRelabel', value: key, meant });
  });
}

const leastRowsForHeader = 20;

function headerAsRow(
  { data: { settings }, prepared: { labelled }, prompt }: Bound,
  read: ReadSettings,
): Diagnostic[] {
  const [first] = labelled;
  if (!settings.columns || settings.header || read.settings.labels || first?.index !== 0) return [];
  const task = taskFor(prompt);
  const [own = ''] = task.classesOf(first.gold);
  if (!prompt.labels.some(({ name }) => name === own)) return [];
  if (labelled.some((row) => row !== first && task.classesOf(row.gold).includes(own))) return [];
  // In a short file, any label may have one row.
  const isLikely =
    labelled.length >= leastRowsForHeader ||
    /^(label|gold|class|category|target|sentiment|intent)s?$/i.test(own);
  const message = `Only the first row has the label ${quote(own)}. If it is a header, set data.header to ${first.line}. If not, list the labels.`;
  const choices: SettingChoice[] = [
    { title: `Take line ${first.line} as the header`, setting: ['data', 'header'], value: first.line },
    {
      title: `Keep ${quote(own)} as a label, and list the labels`,
      setting: ['labels'],
      value: prompt.labels.map(({ name }) => name),
    },
  ];
  const place = wholeLine(settings.file, first.line);
  return [(isLikely ? error : warning)(place, message, { code: 'unsettled', choices })];
}

export function requireRows({ data, prompt, prepared: { labelled, tied, evaluated, split } }: Bound): void {
  const { dataset } = data;
  const file = baseName(dataset.file);
  if (labelled.length === 0) {
    const ties = tied.length
      ? `, once ${count(tied.length, 'tie')} ${tied.length === 1 ? 'is' : 'are'} left out`
      : '';
    throw inputError(
      data.placeOf('label'),
      `No row of ${file} has a gold label in the column ${quoteGoldColumns(dataset)}${ties}. ${labelRowsAdvice} If the gold is in another column, name it in data.label.`,
      needsDataSetting('label'),
    );
  }
  if (evaluated.length > 0 || !split) return;
  const groups = groupsOf(labelled, { ...dataset, textColumns: prompt.textColumns });
  const units = new Set(labelled.map(({ index }) => groups.get(index) ?? index)).size;
  const together =
    units < labelled.length / 2
      ? `They are only ${count(units, 'group')}, and a group stays in one part. Texts that differ only in links, mentions or punctuation are one group. If the rows are independent, name an id column in data.group. `
      : '';
  throw inputError(
    data.placeOf('split'),
    dataset.splitColumn === undefined
      ? `None of the ${count(labelled.length, 'labelled row')} of ${file} falls in the ${split} part. ${together}Raise its share, label more rows, or try another seed.`
      : `No labelled row of ${file} says "dev" or "test" in the column ${quote(dataset.columns[dataset.splitColumn]!)}. Mark some rows, or remove data.split.`,
  );
}

export function requireTestPart({ data, prepared }: Bound, read: ReadSettings): Prepared {
  const onTest = onTestPart(prepared);
  if (onTest) return onTest;
  if (read.own)
    throw inputError(
      undefined,
      '--data evaluates all of another file, which has no test part. Remove --test or --data.',
    );
  const remedy =
    data.dataset.splitColumn === undefined
      ? 'Set one aside, as in data.split: { dev: 0.4, test: 0.4 }.'
      : `No labelled row says "test" in the column ${quote(data.dataset.columns[data.dataset.splitColumn]!)}.`;
  throw inputError(data.placeOf('split'), `${baseName(data.dataset.file)} has no test part. ${remedy}`);
}
