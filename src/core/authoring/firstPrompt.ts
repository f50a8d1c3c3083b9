import { contentColumns } from '../data/dataset';
import type { Files } from '../data/files';
import { diagnosticsIn, InputError, isError } from '../diagnostics';
import { baseName } from '../format';
import { guessGold, guessText, profileColumns, type ColumnProfile } from '../gold/guessColumns';
import { openSubject } from '../inspection/subject';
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
}

export const firstModel = 'HuggingFaceTB/SmolLM2-360M-Instruct';

// So that a first result takes about a minute on a laptop.
const firstRows = 200;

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
  const data = dataEntries(choices, files);
  const { header, rows } = await planned(written(choices, data));
  const labels = header.labels.map(({ name }) => name);
  const has = (key: string) => data.some((entry) => entry.startsWith(`${key}:`));
  const limit = (share: number) =>
    rows.length * share > firstRows && !has('limit')
      ? [`limit: ${firstRows} # Remove this line to evaluate every row.`]
      : [];

  const split = has('split') ? [] : ['split: { test: 0.8 } # Examples come from the other rows.'];
  const withExamples = (examples: Examples) =>
    written(choices, [...data, ...split, ...limit(0.8)], labels, examples);
  const examples = await firstExamples(rows.length, labels, (setting) => planned(withExamples({ setting })));
  const text = examples.setting
    ? withExamples(examples)
    : written(choices, [...data, ...limit(1)], labels, examples);
  return { text, note: examples.note };
}

function written(
  { file, gold, text, model }: Choices,
  data: string[],
  labels?: string[],
  { setting, note }: Examples = {},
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
    `model: ${scalarText(model)}`,
    'metadata:',
    '  assay:',
    '    data:',
    ...data.map((entry) => `      ${entry}`),
    ...(labels ? [`    labels: [${labels.map(scalarText).join(', ')}]${advice}`] : []),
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
