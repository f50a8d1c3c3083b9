import { extent } from 'd3-array';
import { tally } from '../counting';
import { contentColumns, type LabelledRow } from '../data/dataset';
import type { Files } from '../data/files';
import { labelsFromGold } from '../data/labels';
import { diagnosticsIn, InputError, isError } from '../diagnostics';
import {
  guessGold,
  guessText,
  isGoldName,
  mostGuessedLabels,
  profileColumns,
  type ColumnProfile,
} from '../gold/guessColumns';
import { openSubject } from '../inspection/subject';
import { findName } from '../names';
import { likelyGroupColumn } from '../parts/groups';
import { planRuns, type Plan } from '../plans/plan';
import { applyOverrides, parseOverride, type Override } from '../settings/overrides';
import type { ValueTask } from '../settings/schema';
import { entriesOf, find } from '../settings/tree';
import { scalarText, yamlText } from '../settings/yamlText';
import { setIn } from '../tasks/values';
import { firstExamples, type Examples } from './firstExamples';
import { areGrades, hasSeveralOften, isExtracted, labelColumnsIn, taskThatSettles } from './firstTask';
import { firstText, type Draft, type FirstTemplate } from './firstText';

/** What can be told of a dataset that no prompt names yet. */
export interface Survey {
  columns: ColumnProfile[];
  /** The likeliest first. */
  gold: string[];
  isGoldSure: boolean;
  text: string[];
  /** Columns of zeros and ones, each of which is probably a label. */
  labelColumns: string[];
  /** Columns whose values stand in the text, and so may be gold to extract. */
  extracted: string[];
  /** Columns that look like gold and have blank cells, each with the labels that it has so far. */
  begun: { name: string; labels: string[] }[];
}

export interface Beginning {
  /** The dataset. */
  file: string;
  /** Settings of `data`. */
  overrides: Override[];
}

export interface Choices extends Beginning {
  promptFile: string;
  /** Several columns are a label each if they hold zeros and ones, and otherwise a field each. */
  gold: string[];
  /** By default, it is told from the gold. */
  task?: ValueTask;
  text: string[];
  model: string;
  /** Written as a comment above the model. */
  modelAdvice?: string;
  template?: FirstTemplate;
}

export const firstModel = 'HuggingFaceTB/SmolLM2-360M-Instruct';

// So that a first result takes about a minute on a laptop.
const firstRows = 200;
// Each part then has 80 rows, which measure accuracy to about 10 points.
export const leastRowsForBothParts = 200;
/** How many times the rarest label's rows the commonest must have, for accuracy to be a poor guide. */
const leastSkew = 3;
/** Each with the share of the rows that an evaluation takes. */
export const splits = {
  both: {
    share: 0.4,
    entry: '{ dev: 0.4, test: 0.4 } # Work on the dev part, and keep the test part for the end.',
  },
  forExamples: { share: 0.8, entry: '{ test: 0.8 } # Examples come from the other rows.' },
  none: { share: 1, entry: undefined },
};

export const groupEntry = (column: string) =>
  `${scalarText(column)} # Rows that share this text belong together.`;

export async function surveyOf(subject: Beginning, files: Files): Promise<Survey> {
  const { table } = (await openSubject(subject, files)).opened.dataset;
  const profiles = profileColumns(table);
  const { columns: gold, isSure } = guessGold(table, profiles);
  const namesOf = (columns: number[]) => columns.map((column) => table.columns[column]!);
  const texts = guessText(table, profiles, gold.slice(0, 1));
  const others = contentColumns({ ...table, gold: [] });
  // A row's own number often stands in its text too, and is no gold.
  const extracted = others.filter(
    (column) => !/^id$/i.test(table.columns[column]!) && isExtracted(table, column, profiles[column]!, texts),
  );
  const labelColumns = isSure ? [] : labelColumnsIn(table, others);
  const isBegun = (column: number) => {
    const { name, blank, distinct } = profiles[column]!;
    return blank > 0 && (gold.includes(column) || (isGoldName(name) && distinct <= mostGuessedLabels));
  };
  return {
    begun: others.filter(isBegun).map((column) => ({
      name: table.columns[column]!,
      labels: labelsFromGold(table.records.map(({ cells }) => cells[column]!)),
    })),
    labelColumns: namesOf(labelColumns),
    extracted: namesOf(extracted),
    columns: [...contentColumns({ ...table, gold: [] }), ...(table.derived?.keys() ?? [])].map(
      (column) => profiles[column]!,
    ),
    gold: namesOf(gold),
    isGoldSure: isSure,
    text: namesOf(texts),
  };
}

/** The columns to offer first, where gold is not sure. */
export function likeliestGold({ labelColumns, gold, extracted }: Survey): string[] {
  return labelColumns.length ? labelColumns : [...gold, ...extracted].slice(0, 1);
}

/** The `data` setting's entries for these choices, as YAML. */
export function dataEntries(
  { file, overrides, promptFile, gold }: Omit<Choices, 'text' | 'model'>,
  files: Pick<Files, 'relative'>,
): string[] {
  const entries = new Map([['file', scalarText(files.relative(file, promptFile))]]);
  if (gold.length)
    entries.set('label', gold.length === 1 ? scalarText(gold[0]!) : `[${gold.map(scalarText).join(', ')}]`);
  for (const [key, value] of entriesOf(find(applyOverrides(undefined, overrides), ['data', 0])))
    entries.set(key, yamlText(value));
  return [...entries].map((entry) => entry.join(': '));
}

export interface FirstPrompt {
  text: string;
  /** Why it lacks examples, of one label or of all. The prompt says the same in a comment. */
  note?: string;
}

/** A prompt that has been planned, and so runs as it is. It has examples where the data can spare some. */
export async function firstPrompt(choices: Choices, files: Files): Promise<FirstPrompt> {
  try {
    return await plannedPrompt(choices, files);
  } catch (thrown) {
    const detail = diagnosticsIn(thrown)[0]?.detail;
    if (detail?.code !== 'rejectedGold') throw thrown;
    const where = { ...parseOverride(`where=${detail.yaml}`), key: `data.where.${detail.column}` };
    if (choices.overrides.some(({ key }) => key === where.key)) throw thrown;
    return firstPrompt({ ...choices, overrides: [...choices.overrides, where] }, files);
  }
}

type Planner = (draft: Pick<Draft, 'data' | 'shape' | 'examples'>) => Promise<Plan>;

/** The plan of a prompt with no more than the task that the gold is for. `data` are its dataset's entries. */
async function recognised(
  choices: Choices,
  files: Files,
  planned: Planner,
): Promise<{ plan: Plan; data: string[] }> {
  const { gold, text, task } = choices;
  const { table } = (await openSubject({ file: choices.file, overrides: choices.overrides }, files)).opened
    .dataset;
  const [profiles, columnOf] = [profileColumns(table), (name: string) => findName(table.columns, name)];
  const known = gold.map(columnOf).filter((column) => column >= 0);
  const isText = (name: string) =>
    columnOf(name) >= 0 &&
    isExtracted(
      table,
      columnOf(name),
      profiles[columnOf(name)]!,
      text.map(columnOf).filter((column) => column >= 0),
    );
  const planAs = async (own: ValueTask | undefined, names: string[]) => {
    const data = dataEntries({ ...choices, gold: names }, files);
    return {
      data,
      plan: await planned({ data, shape: { task: own === 'single' ? undefined : own, labels: [] } }),
    };
  };
  const planOf = async (names: string[]) => {
    if (isText(names[0]!)) return planAs('text', names);
    const found = await planAs('single', names).catch(async (thrown: unknown) => {
      const other = taskThatSettles(thrown) && (await planAs('multiple', names).catch(() => undefined));
      if (other && hasSeveralOften(other.plan.rows.map((row) => setIn(row.gold).length))) return other;
      throw thrown;
    });
    return areGrades(
      names[0]!,
      found.plan.header.labels.map(({ name }) => name),
    )
      ? planAs('graded', names)
      : found;
  };
  if (task) return planAs(task, gold);
  if (gold.length === 1) return planOf(gold);
  if (labelColumnsIn(table, known).length === gold.length) return planAs('multiple', gold);

  const fields = [];
  for (const name of gold)
    fields.push({
      name,
      task: ((await planOf([name])).plan.header.task ?? 'single') as ValueTask,
      labels: [],
    });
  const data = dataEntries({ ...choices, gold: [] }, files);
  return { data, plan: await planned({ data, shape: { task: 'fields', labels: [], fields } }) };
}

async function plannedPrompt(choices: Choices, files: Files): Promise<FirstPrompt> {
  const planned: Planner = async (draft) => {
    // An application's template may have variables whose values the user has still to give.
    const text = firstText({ ...choices, ...draft, template: undefined });
    const { plans, diagnostics } = await planRuns({ file: choices.promptFile, text, overrides: [] }, files);
    if (diagnostics.some(isError)) throw new InputError(diagnostics);
    return plans[0]!;
  };
  const {
    plan: { header, rows },
    data: given,
  } = await recognised(choices, files, planned);
  const has = (key: string) => given.some((entry) => entry.startsWith(`${key}:`));
  const labels = header.labels.map(({ name }) => name);
  const texts = header.textColumns.map((column) => scalarText(header.columns[column]!));
  const group = likelyGroupColumn(rows, header.columns, header.textColumns);
  const hasBothParts = rows.length >= leastRowsForBothParts;
  const draft = (examples: Examples) => {
    const { share, entry } = hasBothParts ? splits.both : examples.setting ? splits.forExamples : splits.none;
    const entries = {
      text: texts.length > 1 ? `[${texts.join(', ')}]` : texts[0],
      group: group === undefined ? undefined : groupEntry(header.columns[group]!),
      split: entry,
      limit:
        rows.length * share > firstRows
          ? `${firstRows} # Remove this line to evaluate more rows.`
          : undefined,
    };
    const added = Object.entries(entries).flatMap(([key, value]) =>
      value && !has(key) ? `${key}: ${value}` : [],
    );
    return { data: [...given, ...added], shape: header, isSkewed: isSkewed(rows), examples };
  };
  const examples: Examples =
    choices.template?.readsExamples === false
      ? {}
      : await firstExamples(rows.length, labels, (setting) => planned(draft({ setting })));
  return { text: firstText({ ...choices, ...draft(examples) }), note: examples.note };
}

function isSkewed(rows: LabelledRow[]): boolean {
  const [least = 0, most = 0] = extent(tally(rows.map(({ gold }) => gold)).values());
  return most >= leastSkew * least;
}
