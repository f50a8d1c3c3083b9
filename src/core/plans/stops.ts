import { labelMatcher, valueMatcher } from '../data/labels';
import { meansNoValue } from '../data/noValue';
import { error, warning, wholeLine, type Diagnostic, type SettingChoice } from '../diagnostics';
import { labelsByValue } from '../gold/guessColumns';
import { votesIn } from '../gold/votes';
import { nearestName, quote } from '../names';
import type { ReadSettings } from '../settings/read';
import type { Bound } from './bind';

/** Settings and columns that are probably not what was meant, and would change the figures. Errors stop the run. */
export function doubtsAboutPlan(bound: Bound, read: ReadSettings): Diagnostic[] {
  return [...headerAsRow(bound, read), ...goldByAnotherName(bound, read), ...mistypedRelabels(bound, read)];
}

const leastRowsForValue = 3;

function goldByAnotherName(
  { data, prepared: { labelled }, prompt }: Bound,
  { settings }: ReadSettings,
): Diagnostic[] {
  const { columns, gold, text = [] } = data.dataset;
  const inTemplate = settings.model?.baseline ? [] : prompt.bindings.columnsRead;
  const read = settings.model?.column ? [] : [...new Set([...inTemplate, ...prompt.textColumns])];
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
  if (labelled.some((row) => row !== first && row.gold === first.gold)) return [];
  // In a short file, any label may have one row.
  const isLikely =
    labelled.length >= leastRowsForHeader ||
    /^(label|gold|class|category|target|sentiment|intent)s?$/i.test(first.gold);
  const message = `Only the first row has the label ${quote(first.gold)}. If it is a header, set data.header to ${first.line}. If not, list the labels.`;
  const choices: SettingChoice[] = [
    { title: `Take line ${first.line} as the header`, setting: ['data', 'header'], value: first.line },
    {
      title: `Keep ${quote(first.gold)} as a label, and list the labels`,
      setting: ['labels'],
      value: prompt.labels.map(({ name }) => name),
    },
  ];
  const place = wholeLine(settings.file, first.line);
  return [(isLikely ? error : warning)(place, message, { code: 'unsettled', choices })];
}
