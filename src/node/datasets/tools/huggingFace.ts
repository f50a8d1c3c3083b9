import * as z from 'zod';

const classLabel = z.object({ _type: z.literal('ClassLabel'), names: z.array(z.string()) });
const anyObject = z.record(z.string(), z.unknown());
const metadata = z.object({ info: z.object({ features: anyObject }) });

function namesIn(feature: unknown, column: string): [string, string[]][] {
  const names = classLabel.safeParse(feature).data?.names;
  if (names) return [[column, names]];
  if (Array.isArray(feature)) return namesIn(feature[0], column);
  const fields = anyObject.safeParse(feature).data ?? {};
  if (typeof fields._type === 'string') return namesIn(fields.feature, column);
  return Object.entries(fields).flatMap(([key, inner]) => namesIn(inner, column ? `${column}.${key}` : key));
}

/** The `datasets` library stores a class as its number, and the classes' names in the schema. By column name. */
export function classNamesIn(schemaMetadata: { key: string; value?: string }[] = []): Map<string, string[]> {
  const json = schemaMetadata.find(({ key }) => key === 'huggingface')?.value;
  return new Map(json ? namesIn(metadata.safeParse(JSON.parse(json)).data?.info.features, '') : []);
}
