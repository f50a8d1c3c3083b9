import { findName } from '../names';
import { parsePrompt } from '../prompt/prompty';
import { allSettings, anyName, describeSetting } from '../settings/reference';
import { entriesOf, find } from '../settings/tree';
import { studyKeys } from '../studies/studyFile';
import { filters } from '../template/filters';
import { keywords } from '../template/parse';
import { loopFields } from '../template/render';
import { jsonOfData } from '../template/values';
import type { Cursor, TagCursor, YamlCursor } from './cursor';
import { settingAt, valueKindOf, type Draft } from './draft';
import { mostListedValues, type ColumnFacts, type DatasetFacts, type Facts } from './facts';

/** Something that can stand at a cursor. Completion lists them, and hover finds the one that does. */
export interface Word {
  name: string;
  kind: 'setting' | 'choice' | 'column' | 'label' | 'variable' | 'filter' | 'keyword';
  /** Markdown, and never a user's text. */
  meaning?: string;
  column?: ColumnFacts & Pick<DatasetFacts, 'file' | 'rows'>;
  /** A user's texts, to show as they are. */
  values?: string[];
  /** It is known here, and would be a mistake. */
  isRefused?: boolean;
}

const frontMatterKeys = {
  name: 'What to call the prompt. By default, the name of its file.',
  description: 'What the prompt is for. It is not sent to the model.',
  model: "The model's Hugging Face id, as in `org/name`, or a map with its settings.",
  metadata: "Assay's settings go in here, under `assay`, which other Prompty tools leave alone.",
  inputs: "The template's variables. Give a `default` to each one that does not come from a column.",
};
const thresholdTargets = {
  precision: 'Fit the threshold that finds the most rows at this precision, on training rows.',
  recall: 'Fit the highest threshold that reaches this recall, on training rows.',
};
const builtIns = {
  fields: "Each field's answers, as in `fields.team`.",
  labels: "Each label's answer, as a list.",
  row: 'The current row. Use it for a column whose name has spaces or punctuation, as in `row["Odd Name"]`.',
  examples:
    'The labelled rows that the `examples` setting picks. Each has its columns, and its right answer as `expected`.',
  rows: 'The rows that share this prompt, with `answer.rowsPerRequest`.',
};

const namedSettings = () => allSettings().filter(([key]) => !key.includes(anyName));

const named = (kind: Word['kind'], names: Iterable<string>): Word[] =>
  [...names].map((name) => ({ name, kind }));
const explained = (kind: Word['kind'], meanings: Iterable<[string, string]>): Word[] =>
  [...meanings].map(([name, meaning]) => ({ name, kind, meaning }));

export function wordsAt(draft: Draft, cursor: Cursor, facts: Facts): Word[] {
  return 'path' in cursor ? wordsInYaml(draft, cursor, facts) : wordsInTag(draft, cursor, facts);
}

/** The word that stands at the cursor. */
export function wordAt(draft: Draft, cursor: Cursor, facts: Facts): Word | undefined {
  const words = wordsAt(draft, cursor, facts);
  return words[
    findName(
      words.map(({ name }) => name),
      cursor.typed,
    )
  ];
}

function columnsOf(dataset: DatasetFacts | undefined): Word[] {
  return (dataset?.columns ?? []).map((column) => ({
    name: column.name,
    kind: 'column',
    column: { ...column, file: dataset!.file, rows: dataset!.rows },
  }));
}

function labelsOf({ settings }: Draft, { gold }: Facts): { name: string; answer: string }[] {
  const labels = find(settings, ['labels']);
  if (labels?.kind === 'list')
    return labels.items.flatMap((item) => ('text' in item ? { name: item.text, answer: item.text } : []));
  if (labels?.kind !== 'map') return gold.map((name) => ({ name, answer: name }));
  return [...entriesOf(labels)].map(([name, given]) => {
    const first = find(given, [0]) ?? given;
    return { name, answer: ('text' in first && first.text) || name };
  });
}

function wordsInYaml(draft: Draft, cursor: YamlCursor, facts: Facts): Word[] {
  const setting = settingAt(draft, cursor.path);
  const isKey = cursor.in === 'key';
  if (!setting) {
    const keys = {
      '': frontMatterKeys,
      metadata: { assay: "Assay's settings: the data, labels, examples and answers." },
    }[cursor.path.join('.')];
    return isKey && keys ? explained('setting', Object.entries(keys)) : [];
  }
  const name = setting.join('.');
  const dataset = setting[0] === 'examples' ? facts.examples : facts.data;
  const meanings = (settings: Iterable<[string, { meaning: string }]>) =>
    explained(
      'setting',
      [...settings].map(([key, { meaning }]) => [key, meaning]),
    );
  if (name === 'labels') return isKey || cursor.isItem ? named('label', facts.gold) : [];
  if (isKey) {
    if (name === 'vary') return meanings(namedSettings());
    if (name === 'answer.threshold')
      return [
        ...explained('setting', Object.entries(thresholdTargets)),
        ...named(
          'label',
          labelsOf(draft, facts).map((label) => label.name),
        ),
      ];
    if (name === 'fields' || name.endsWith('.where')) return columnsOf(dataset);
    if (name.endsWith('.relabel'))
      return named(
        'label',
        dataset?.columns.find(({ isGold }) => isGold)?.values.map(([value]) => value) ?? [],
      );
    if (name || !draft.isStudy) return meanings(describeSetting(setting)?.keys ?? []);
    return [
      ...explained('setting', Object.entries(studyKeys)),
      ...meanings(cursor.typed.includes('.') ? namedSettings() : describeSetting([])!.keys),
    ];
  }
  switch (valueKindOf(setting)) {
    case 'column':
      return columnsOf(dataset);
    case 'label':
      return named(
        'label',
        labelsOf(draft, facts).map((label) => label.name),
      );
    case 'cell': {
      const column =
        dataset?.columns[
          findName(
            dataset.columns.map((one) => one.name),
            setting.at(-1)!,
          )
        ];
      return column && column.distinct <= mostListedValues
        ? named(
            'choice',
            column.values.map(([value]) => value),
          )
        : [];
    }
    default: {
      const { choices = [], meaning } = describeSetting(setting) ?? {};
      return explained(
        'choice',
        choices.map((choice) => [choice, meaning!]),
      );
    }
  }
}

function wordsInTag(draft: Draft, { in: kind, owner, loops, assigned }: TagCursor, facts: Facts): Word[] {
  if (kind === 'keyword') return named('keyword', keywords);
  if (kind === 'filter')
    return explained(
      'filter',
      [...filters].map(([name, { meaning }]) => [name, meaning]),
    );
  const fieldsOf = (dataset: DatasetFacts | undefined) => {
    const columns = columnsOf(dataset).map((word) => ({ ...word, isRefused: word.column!.isGold }));
    const inputs = [...(dataset?.inputs ?? [])].flatMap(([name, column]) => {
      const word =
        columns[
          findName(
            columns.map((one) => one.name),
            column,
          )
        ];
      return word ? { ...word, name } : [];
    });
    return [...inputs, ...columns.filter(({ name }) => !dataset!.inputs.has(name))];
  };
  if (owner === 'examples')
    return [
      { name: 'expected', kind: 'variable', meaning: "The answer of this example's label." },
      ...fieldsOf(facts.examples),
    ];
  if (owner === 'loop') return named('variable', Object.keys(loopFields(0, 1)));
  if (owner !== undefined) return owner === 'row' || owner === 'rows' ? fieldsOf(facts.data) : [];

  const isSet = {
    examples: find(draft.settings, ['examples']),
    rows: find(draft.settings, ['answer', 'rowsPerRequest']),
    fields: find(draft.settings, ['fields']),
    labels: true,
    row: true,
  };
  const { inputs } = parsePrompt(draft.source.file, draft.source.text).prompt;
  const words: Word[] = [
    ...named('variable', [...assigned, ...loops.keys(), ...(loops.size ? ['loop'] : [])]),
    ...fieldsOf(facts.data),
    ...explained('variable', Object.entries(builtIns)).map((word) => ({
      ...word,
      isRefused: !isSet[word.name as keyof typeof builtIns],
      values: word.name === 'labels' ? labelsOf(draft, facts).map(({ answer }) => answer) : undefined,
    })),
    ...[...inputs].flatMap(([name, input]): Word | [] =>
      input.default === undefined
        ? []
        : {
            name,
            kind: 'variable',
            meaning: 'An input with a default.',
            values: [jsonOfData(input.default).slice(0, 500)],
          },
    ),
  ];
  return words.filter(({ name }, i) => words.findIndex((other) => other.name === name) === i);
}
