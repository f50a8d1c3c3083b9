import { extent } from 'd3-array';
import { tally } from '../counting';
import { contentColumns, type LabelledRow } from '../data/dataset';
import type { Files } from '../data/files';
import { diagnosticsIn, InputError, isError } from '../diagnostics';
import { baseName } from '../format';
import { guessGold, guessText, profileColumns, type ColumnProfile } from '../gold/guessColumns';
import { openSubject } from '../inspection/subject';
import { likelyGroupColumn } from '../parts/groups';
import { planRuns } from '../plans/plan';
import { applyOverrides, parseOverride, type Override } from '../settings/overrides';
import { entriesOf, find } from '../settings/tree';
import { scalarText, yamlText } from '../settings/yamlText';
import { fieldText, variableText } from '../template/writing';
import { firstExamples, type Examples } from './firstExamples';

/** What can be told of a dataset that no prompt names yet. */
export interface Survey {
  columns: ColumnProfile[];
  /** The likeliest first. */
  gold: string[];
  isGoldSure: boolean;
  text: string[];
}

export interface Beginning {
  /** The dataset. */
  file: string;
  /** Settings of `data`. */
  overrides: Override[];
}

export interface Choices extends Beginning {
  promptFile: string;
  gold: string;
  text: string[];
  model: string;
  /** Written as a comment above the model. */
  modelAdvice?: string;
}

export const firstModel = 'HuggingFaceTB/SmolLM2-360M-Instruct';

// So that a first result takes about a minute on a laptop.
const firstRows = 200;
// Each part then has 80 rows, which measure accuracy to about 10 points.
const leastRowsForBothParts = 200;
/** How many times the rarest label's rows the commonest must have, for accuracy to be a poor guide. */
const leastSkew = 3;
/** Each with the share of the rows that an evaluation takes. */
const splits = {
  both: {
    share: 0.4,
    entry: '{ dev: 0.4, test: 0.4 } # Work on the dev part, and keep the test part for the end.',
  },
  forExamples: { share: 0.8, entry: '{ test: 0.8 } # Examples come from the other rows.' },
  none: { share: 1, entry: undefined },
};

export async function surveyOf(subject: Beginning, files: Files): Promise<Survey> {
  const { table } = (await openSubject(subject, files)).opened.dataset;
  const profiles = profileColumns(table);
  const { columns: gold, isSure } = guessGold(table, profiles);
  const namesOf = (columns: number[]) => columns.map((column) => table.columns[column]!);
  return {
    columns: [...contentColumns({ ...table, gold: [] }), ...(table.derived?.keys() ?? [])].map(
      (column) => profiles[column]!,
    ),
    gold: namesOf(gold),
    isGoldSure: isSure,
    text: namesOf(guessText(table, profiles, gold.slice(0, 1))),
  };
}

/** The `data` setting's entries for these choices, as YAML. */
export function dataEntries(
  { file, overrides, promptFile, gold }: Omit<Choices, 'text' | 'model'>,
  files: Pick<Files, 'relative'>,
): string[] {
  const entries = new Map([
    ['file', scalarText(files.relative(file, promptFile))],
    ['label', scalarText(gold)],
  ]);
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

async function plannedPrompt(choices: Choices, files: Files): Promise<FirstPrompt> {
  const planned = async (text: string) => {
    const { plans, diagnostics } = await planRuns({ file: choices.promptFile, text, overrides: [] }, files);
    if (diagnostics.some(isError)) throw new InputError(diagnostics);
    return plans[0]!;
  };
  const given = dataEntries(choices, files);
  const has = (key: string) => given.some((entry) => entry.startsWith(`${key}:`));
  const { header, rows } = await planned(written(choices, { data: given }));
  const labels = header.labels.map(({ name }) => name);
  const texts = header.textColumns.map((column) => scalarText(header.columns[column]!));
  const group = likelyGroupColumn(rows, header.columns, header.textColumns);
  const hasBothParts = rows.length >= leastRowsForBothParts;
  const draft = (examples: Examples) => {
    const { share, entry } = hasBothParts ? splits.both : examples.setting ? splits.forExamples : splits.none;
    const entries = {
      text: texts.length > 1 ? `[${texts.join(', ')}]` : texts[0],
      group:
        group === undefined
          ? undefined
          : `${scalarText(header.columns[group]!)} # Rows that share this text belong together.`,
      split: entry,
      limit:
        rows.length * share > firstRows
          ? `${firstRows} # Remove this line to evaluate more rows.`
          : undefined,
    };
    const added = Object.entries(entries).flatMap(([key, value]) =>
      value && !has(key) ? `${key}: ${value}` : [],
    );
    return written(choices, { data: [...given, ...added], labels, isSkewed: isSkewed(rows), examples });
  };
  const examples = await firstExamples(rows.length, labels, (setting) => planned(draft({ setting })));
  return { text: draft(examples), note: examples.note };
}

function isSkewed(rows: LabelledRow[]): boolean {
  const [least = 0, most = 0] = extent(tally(rows.map(({ gold }) => gold)).values());
  return most >= leastSkew * least;
}

interface Draft {
  /** The entries of `data`, as YAML. */
  data: string[];
  labels?: string[];
  isSkewed?: boolean;
  examples?: Examples;
}

function written(
  { file, gold, text, model, modelAdvice }: Choices,
  { data, labels, isSkewed, examples: { setting, note } = {} }: Draft,
): string {
  // A column's name is the user's text, which must not be read as a tag or a role line.
  const words = (name: string) => name.replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ').trim();
  const asked = (valueOf: (column: string) => string) =>
    text.map((column) => `${text.length > 1 ? `${words(column)}: ` : ''}{{ ${valueOf(column)} }}`);
  const areNumbers = labels?.every((name) => /^-?[\d.]+$/.test(name));
  const advice = areNumbers ? ` # Models do better with words, as in { ${labels![0]!}: some word }.` : '';
  return [
    '---',
    `name: ${scalarText(`${gold} of ${baseName(file)}`)}`,
    ...(modelAdvice ? [`# ${modelAdvice}`] : []),
    `model: ${scalarText(model)}`,
    'metadata:',
    '  assay:',
    '    data:',
    ...data.map((entry) => `      ${entry}`),
    ...(labels ? [`    labels: [${labels.map(scalarText).join(', ')}]${advice}`] : []),
    ...(isSkewed
      ? ['    metric: macroF1 # Some labels are rare, and accuracy would hide their mistakes.']
      : []),
    ...(note ? [`    # ${note}`] : []),
    ...(setting ? [`    examples: ${setting}`] : []),
    '---',
    'system:',
    `Give the ${words(gold).toLowerCase() || 'label'} of each text. Reply with one of: {{ labels | join(", ") }}.`,
    ...(setting
      ? [
          '{% for example in examples %}',
          'user:',
          ...asked((column) => `example${fieldText(column)}`),
          'assistant:',
          '{{ example.expected }}',
          '{% endfor %}',
        ]
      : []),
    'user:',
    ...asked(variableText),
    '',
  ].join('\n');
}
