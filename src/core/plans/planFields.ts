import * as z from 'zod';
import type { Files } from '../data/files';
import { inputError, unlessBroken } from '../diagnostics';
import { baseName } from '../format';
import { findName, quote, suggest } from '../names';
import { wireValue } from '../prompt/parameters';
import type { Prompt } from '../prompt/prompty';
import type { ReadSettings } from '../settings/read';
import type { DatasetSettings } from '../settings/datasetSchema';
import type { LabelSetting, ValueTask } from '../settings/schema';
import { entriesOf, find, type Tree } from '../settings/tree';
import type { Field } from '../tasks/task';

// Which fields a reply has: those under `fields`, with defaults from the Prompty file's own JSON schema.

/** A field whose labels, and perhaps whose task, are still to be found. */
export interface StatedField extends Pick<Field, 'name' | 'columns' | 'type'> {
  task?: ValueTask;
  labels?: LabelSetting[];
}

const anything = z.record(z.string(), z.unknown());
const property = z.object({
  type: z.union([z.string(), z.array(z.string())]).optional(),
  enum: z.array(z.union([z.string(), z.number(), z.boolean(), z.null()])).optional(),
  items: z.unknown().optional(),
  anyOf: z.array(anything).optional(),
  allOf: z.array(anything).optional(),
  $ref: z.string().optional(),
});
type Property = z.infer<typeof property>;
const schema = z.object({
  properties: anything,
  $defs: anything.optional(),
  definitions: anything.optional(),
});
const responseFormat = z.object({ json_schema: z.object({ schema }) });
const mostReferences = 8;

/** Pydantic writes an enum as a reference, and an optional value as a choice between it and null. */
function resolved(given: unknown, definitions: Record<string, unknown>, depth = 0): Property {
  const own = property.safeParse(given).data ?? {};
  const [inner] = own.$ref
    ? [definitions[own.$ref.split('/').at(-1)!]]
    : (own.anyOf ?? own.allOf ?? []).filter(({ type }) => type !== 'null');
  if (inner === undefined) return own;
  return depth < mostReferences ? resolved(inner, definitions, depth + 1) : {};
}

/** Without a task if it is nothing that a form can hold, such as an object. */
function fieldOfProperty(name: string, given: unknown, definitions: Record<string, unknown>): StatedField {
  const own = resolved(given, definitions);
  const kindOf = ({ type }: Property) => [type].flat().find((one) => one !== 'null');
  const isList = kindOf(own) === 'array';
  const item = isList ? resolved(own.items, definitions) : own;
  const kind = kindOf(item);
  const choices = (item.enum ?? (kind === 'boolean' ? [true, false] : undefined))
    ?.filter((choice) => choice !== null)
    .map(String);
  const isPlain = choices !== undefined || ['string', 'number', 'integer'].includes(kind ?? '');
  return {
    name,
    columns: [name],
    type: kind === 'string' ? 'string' : kind === 'number' || kind === 'integer' ? 'number' : undefined,
    task: !isPlain ? undefined : isList ? 'multiple' : choices ? 'single' : 'text',
    labels: choices?.map((choice) => ({ name: choice, answer: [choice] })),
  };
}

/** In Prompty's first version, `outputs` maps each name to its type, and is not sent to the model. */
function describedOutputs({ frontMatter }: Prompt): Record<string, unknown> {
  const textOf = (tree: Tree | undefined) => (tree?.kind === 'text' ? tree.text : undefined);
  const entries = [...entriesOf(find(frontMatter, ['outputs']))].map(([name, own]) => {
    const [type, choices] = [textOf(find(own, ['type']) ?? find(own, ['kind'])), find(own, ['enum'])];
    return [
      name,
      {
        type: type === 'int' ? 'integer' : type === 'float' ? 'number' : type,
        enum: choices?.kind === 'list' ? choices.items.map(textOf) : undefined,
      },
    ] as const;
  });
  return Object.fromEntries(entries);
}

export function fieldsOfSchema(prompt: Prompt, { settings }: ReadSettings, files: Files): StatedField[] {
  const parameter = prompt.parameters.get('response_format');
  const include = (path: string) => files.readText(files.resolveInside(path, prompt.source.file), undefined);
  const format =
    settings.model?.request?.response_format ??
    (parameter && unlessBroken(() => wireValue('response_format', parameter, include)));
  const {
    properties = describedOutputs(prompt),
    $defs,
    definitions,
  } = responseFormat.safeParse(format).data?.json_schema.schema ?? {};
  return Object.entries(properties).map(([name, given]) =>
    fieldOfProperty(name, given, { ...definitions, ...$defs }),
  );
}

/** Undefined for a prompt whose reply is one answer. Unless it `needsGold`, a file may lack the fields' columns. */
export async function statedFields(
  prompt: Prompt,
  read: ReadSettings,
  index: number,
  files: Files,
  needsGold: boolean,
): Promise<StatedField[] | undefined> {
  const { settings, placeOf, isGiven } = read;
  const ofOneAnswer = [
    ['task'],
    ['labels'],
    ['positive'],
    ['data', index, 'label'],
    ['answer', 'field'],
    ['answer', 'pattern'],
  ].find((path) => isGiven(...path));
  if (settings.fields && ofOneAnswer) {
    const key = ofOneAnswer.filter((part) => part !== index).join('.');
    throw inputError(
      placeOf(...ofOneAnswer),
      `${key} is for a reply with one answer. With fields, each field has its own task, labels and gold column. Remove it.`,
    );
  }
  const ofSchema = ofOneAnswer ? [] : fieldsOfSchema(prompt, read, files);
  if (!settings.fields && ofSchema.length === 0) return undefined;

  const [data, place] = [settings.data[index]!, placeOf('data', index, 'file')];
  const { columns, file } = await files.readTable(
    { ...data, file: files.resolve(data.file, place?.file) },
    place,
  );
  const has = (name: string) => findName(columns, name) >= 0;
  const isAnyThere = ofSchema.some(({ name, task }) => task && has(name));
  if (!settings.fields && (has(data.label[0]!) || (needsGold && !isAnyThere))) return undefined;

  const given = new Map(Object.entries(settings.fields ?? {}));
  const fields = [...new Set([...ofSchema.map(({ name }) => name), ...given.keys()])].flatMap(
    (name): StatedField | [] => {
      const [own, usual] = [given.get(name), ofSchema.find((field) => field.name === name)];
      if (!given.has(name) && usual!.task === undefined && has(name))
        throw inputError(
          placeOf('fields'),
          `${baseName(file)} has gold for the field ${quote(name)}, and its schema is not a text, a number or a choice. List it under fields with its task, or with "label: []" to leave it unjudged.`,
        );
      const isJudged =
        given.has(name) || (usual!.task !== undefined && (has(name) || (!settings.fields && !isAnyThere)));
      const field = {
        name,
        type: usual?.type,
        labels: own?.labels ?? usual?.labels,
        columns: own?.label ?? (isJudged ? [name] : []),
      };
      const task = own?.task ?? (own?.labels && usual?.task === 'text' ? 'single' : usual?.task);
      const absent = needsGold ? field.columns.find((column) => !has(column)) : undefined;
      if (absent !== undefined)
        throw inputError(
          placeOf('fields', name, 'label'),
          `${baseName(file)} has no column ${quote(absent)} for the field ${quote(name)}. ${suggest(absent, columns.filter(Boolean), 'columns').advice} Name its gold column with label, or write "label: []" to leave it unjudged.`,
        );
      // With no gold to take labels from, there is nothing to choose among.
      if (field.columns.length || (field.labels && task !== 'text')) return { ...field, task };
      return (task ?? (given.has(name) ? 'text' : undefined)) === 'text' ? { ...field, task: 'text' } : [];
    },
  );
  if (fields.some((field) => field.columns.length)) return fields;
  throw inputError(
    placeOf('fields'),
    'No field has a gold column, so there is nothing to measure. Name one, as in fields: { team: { label: team } }.',
  );
}

/** The same settings, in which the fields' columns are every dataset's gold. */
export function withGoldOf(fields: Pick<Field, 'columns'>[] | undefined, read: ReadSettings): ReadSettings {
  if (!fields) return read;
  const label = [...new Set(fields.flatMap(({ columns }) => columns))];
  const labelled = (data: DatasetSettings) => ({ ...data, label });
  const sourced = <S extends { from?: DatasetSettings }>(source?: S) =>
    source?.from ? { ...source, from: labelled(source.from) } : source;
  const { data, examples, learn } = read.settings;
  return {
    ...read,
    settings: {
      ...read.settings,
      data: data.map(labelled),
      examples: sourced(examples),
      learn: sourced(learn),
    },
  };
}
