import type { Files } from '../data/files';
import { inputError } from '../diagnostics';
import { openSubject } from '../inspection/subject';
import { findName, fold, quote } from '../names';
import { likelyGroupColumn } from '../parts/groups';
import { scalarText } from '../settings/yamlText';
import {
  dataEntries,
  groupEntry,
  leastRowsForBothParts,
  splits,
  type Choices,
  type FirstPrompt,
  type Survey,
} from './firstPrompt';
import { firstText } from './firstText';

// A first prompt for a file whose gold is still to come.

export interface UnlabelledChoices extends Choices {
  labels: string[];
}

/** From a list with commas between the labels. */
export function labelsIn(list: string): string[] {
  const labels = list.split(',').flatMap((label) => label.trim() || []);
  const twice = labels.find((label, i) => labels.findIndex((other) => fold(other) === fold(label)) < i);
  if (twice !== undefined)
    throw inputError(undefined, `The label ${quote(twice)} is listed twice. Remove one.`);
  if (labels.length < 2)
    throw inputError(undefined, 'Give at least two labels, with commas between them, as in "spam, other".');
  return labels;
}

/** The column for new gold: a blank one that is named for it, or else a name that the file does not have. */
export function columnForNewGold({ columns, begun }: Survey): string {
  const blank = begun.find(({ labels }) => labels.length === 0);
  const isTaken = (name: string) => columns.some((column) => fold(column.name) === name);
  let name = isTaken('label') ? 'gold' : 'label';
  for (let number = 2; isTaken(name); number++) name = `gold_${number}`;
  return blank?.name ?? name;
}

/**
 * The split is there from the first label, so that the test part is never looked at. A few hundred labels need no limit.
 * There are no examples, since they would change with each new label, and no two runs would be of the same prompt.
 */
export async function unlabelledPrompt(choices: UnlabelledChoices, files: Files): Promise<FirstPrompt> {
  const { file, overrides, text, labels, task } = choices;
  const { rows, columns } = (await openSubject({ file, overrides }, files)).opened.dataset;
  const given = dataEntries(choices, files);
  const textColumns = text.map((name) => findName(columns, name)).filter((column) => column >= 0);
  const group = likelyGroupColumn(rows, columns, textColumns);
  const isSplit = rows.length >= leastRowsForBothParts;
  const entries = {
    text: text.length > 1 ? `[${text.map(scalarText).join(', ')}]` : scalarText(text[0]!),
    group: group === undefined ? undefined : groupEntry(columns[group]!),
    split: isSplit ? splits.both.entry : undefined,
  };
  const added = Object.entries(entries).flatMap(([key, value]) =>
    value && !given.some((entry) => entry.startsWith(`${key}:`)) ? `${key}: ${value}` : [],
  );
  return {
    text: firstText({
      ...choices,
      data: [...given, ...added],
      shape: {
        task: task === 'single' ? undefined : task,
        labels: labels.map((name) => ({ name, answers: [] })),
      },
      examples:
        isSplit && !choices.template
          ? { note: 'Once a hundred rows or so have labels, click Improve, or add "learn: true" here.' }
          : {},
    }),
  };
}
