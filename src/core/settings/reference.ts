import * as z from 'zod';
import { settingsSchema } from './schema';

/** What the schema says of a setting, for completion, hover and the settings page. */
export interface Described {
  /** Markdown. */
  meaning: string;
  choices: string[];
  keys: Map<string, Described>;
}

type Schema = z.core.JSONSchema.JSONSchema;

let root: Described | undefined;

/** Stands for a key that the user chooses. */
export const anyName = 'NAME';

function describe(schema: Schema, key = ''): Described {
  const { properties = {}, enum: choices = [] } = (schema.items ?? schema) as Schema;
  const given = schema.default === undefined ? '' : ` By default, \`${schema.default as string}\`.`;
  // Labels are read into a shape that is not the one written.
  const keys = key === 'labels' ? [] : Object.entries(properties as Record<string, Schema>);
  if (key === 'fields')
    keys.push([
      anyName,
      { ...(schema.additionalProperties as Schema), description: 'One field of the reply.' },
    ]);
  return {
    meaning: (schema.description ?? '') + given,
    choices: choices.map(String),
    keys: new Map(keys.map(([name, inner]) => [name, describe(inner, name)])),
  };
}

export function describeSetting(path: string[]): Described | undefined {
  root ??= describe(z.toJSONSchema(settingsSchema));
  return path.reduce<Described | undefined>(
    (setting, key) => setting?.keys.get(key) ?? setting?.keys.get(anyName),
    root,
  );
}

/** Every setting by its dotted key, but for those that `examples.from` shares with `data`. */
export function allSettings(path: string[] = []): [key: string, setting: Described][] {
  return [...describeSetting(path)!.keys].flatMap(([key, setting]): [string, Described][] => [
    [[...path, key].join('.'), setting],
    ...(key === 'from' ? [] : allSettings([...path, key])),
  ]);
}
