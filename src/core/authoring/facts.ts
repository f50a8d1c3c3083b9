import { tally } from '../counting';
import { openDataset } from '../data/dataset';
import type { Files } from '../data/files';
import { labelsFromGold } from '../data/labels';
import { memory } from '../data/remembered';
import type { Table } from '../data/table';
import { diagnosticsIn, unlessBroken } from '../diagnostics';
import { setFormOf } from '../gold/sets';
import { votesIn } from '../gold/votes';
import { findName } from '../names';
import type { PromptInput } from '../plans/plan';
import { parsePrompt } from '../prompt/prompty';
import { applyOverrides } from '../settings/overrides';
import { readSettings } from '../settings/read';
import { entriesOf, find, mapOf, type Tree } from '../settings/tree';
import { draftOf } from './draft';

export interface ColumnFacts {
  name: string;
  isGold: boolean;
  distinct: number;
  /** With their numbers of rows: the commonest if they are few, and otherwise the first. */
  values: [value: string, rows: number][];
}

export interface DatasetFacts {
  file: string;
  rows: number;
  columns: ColumnFacts[];
  /** Template variable to column. */
  inputs: Map<string, string>;
}

/** What completion and hover know of a file's data. Plain data, so that it can cross from a worker. */
export interface Facts {
  data?: DatasetFacts;
  examples?: DatasetFacts;
  /** The data's gold values, after `relabel`. */
  gold: string[];
}

export const mostListedValues = 100;
const longestValue = 200;
const readingKeys = [
  'file',
  'label',
  'inputs',
  'relabel',
  'separator',
  'columns',
  'header',
  'sheet',
  'encoding',
  'delimiter',
];
const [profiles, goldValues] = [memory(), memory()];

/** Reads only the settings that lead to the data, so that a mistake in any other leaves them known. */
export async function factsOf({ file, text }: Omit<PromptInput, 'overrides'>, files: Files): Promise<Facts> {
  const { settings: own, isStudy } = draftOf(file, text);
  const [first] = [find(own, ['prompts']), find(own, ['prompts', 0])].filter((node) => node?.kind === 'text');
  const settings = await orNothing(() => {
    if (!isStudy) return applyOverrides(own, []);
    const prompt = first && files.resolve(first.text, file);
    const base = prompt ? parsePrompt(prompt, files.readText(prompt, undefined)).prompt.settings : undefined;
    return applyOverrides(
      base,
      [...entriesOf(own)].map(([key, value]) => ({ key, value })),
    );
  });
  const [dataset, from] = [find(settings, ['data', 0]), find(settings, ['examples', 'from'])];
  const data = await orNothing(() => read(dataset, files, settings));
  const pool = from?.kind === 'text' ? mapOf([...entriesOf(dataset), ['file', from]]) : from;
  const examples = pool ? await orNothing(() => read(pool, files, settings)) : data;
  return {
    data: data?.facts,
    examples: find(settings, ['examples']) && examples?.facts,
    gold: data?.gold ?? [],
  };
}

async function read(dataset: Tree | undefined, files: Files, prompt: Tree | undefined) {
  const given = mapOf([...entriesOf(dataset)].filter(([key]) => readingKeys.includes(key)));
  const { settings: all, placeOf } = readSettings(mapOf([['data', given]]), []);
  const settings = all.data[0]!;
  const table = await files.readTable(
    { ...settings, file: files.resolve(settings.file, placeOf('data', 0, 'file')?.file) },
    undefined,
  );
  const textAt = (tree: Tree | undefined, key: string) => {
    const node = find(tree, [key]);
    return node?.kind === 'text' ? node.text : undefined;
  };
  const fields = [...entriesOf(find(prompt, ['fields']))].map(
    ([name, field]) => textAt(field, 'label') ?? name,
  );
  const gold = (fields.length ? fields : settings.label)
    .map((name) => findName(table.columns, name))
    .filter((column) => column >= 0);
  const isMultiple = textAt(prompt, 'task') === 'multiple';
  const columns = profiles(table, null, () => profileOf(table)).map((column, i) => ({
    ...column,
    isGold: gold.includes(i),
  }));
  const facts: DatasetFacts = {
    file: table.file,
    rows: table.records.length,
    columns: columns.filter(({ name }) => name),
    inputs: new Map(Object.entries(settings.inputs ?? {})),
  };
  const setsOf = () => {
    const { file, label, relabel, separator } = settings;
    const form = setFormOf(
      openDataset(table, { file, label, relabel, separator }, () => undefined),
      [],
    );
    return table.records.flatMap((row) => form.setsOf(row).flat());
  };
  const values = () =>
    labelsFromGold(
      isMultiple
        ? (unlessBroken(setsOf) ?? [])
        : table.records.flatMap(votesIn({ gold, table }, settings.relabel)),
    ).slice(0, mostListedValues * 10);
  return { facts, gold: goldValues(table, [gold, settings.relabel, isMultiple, settings.separator], values) };
}

function profileOf({ columns, records }: Table): Omit<ColumnFacts, 'isGold'>[] {
  return columns.map((name, column) => {
    const counts = tally(records.map(({ cells }) => cells[column]!.trim()).filter(Boolean));
    const values =
      counts.size > mostListedValues ? [...counts].slice(0, 3) : [...counts].sort((a, b) => b[1] - a[1]);
    return {
      name,
      distinct: counts.size,
      values: values.map(([value, rows]) => [value.slice(0, longestValue), rows]),
    };
  });
}

async function orNothing<T>(find: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await find();
  } catch (thrown) {
    diagnosticsIn(thrown);
    return undefined;
  }
}
