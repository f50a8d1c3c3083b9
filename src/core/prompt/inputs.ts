import { parse } from 'yaml';
import { inputError, messageOf } from '../diagnostics';
import { quote } from '../names';
import { orderedData } from '../settings/tree';

/** An input that the front matter declares. */
export interface Input {
  kind?: string;
  default?: unknown;
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Map);

/** Prompty's second version lists its inputs, and its first maps names to descriptions or to bare defaults. */
export function inputsOf(frontMatter: unknown): Map<string, Input> {
  const inputs = isRecord(frontMatter) ? frontMatter.inputs : undefined;
  const described: [string, unknown][] = Array.isArray(inputs)
    ? inputs.filter(isRecord).map((input) => [String(input.name), input])
    : Object.entries(isRecord(inputs) ? inputs : {});
  return new Map(
    described.map(([name, input]) => {
      if (!isRecord(input)) return [name, { default: input ?? undefined }];
      const kind = input.kind ?? input.type;
      return [
        name,
        { kind: typeof kind === 'string' ? kind : undefined, default: input.default ?? undefined },
      ];
    }),
  );
}

/** What Prompty replaces when it loads a file: `${env:NAME}` or `${file:PATH}`. */
export function referenceIn(text: string): { scheme: 'env' | 'file'; target: string } | undefined {
  const [, scheme, target] = /^\$\{(env|file):(.*)\}$/i.exec(text.trim()) ?? [];
  return scheme ? { scheme: scheme.toLowerCase() as 'env' | 'file', target: target!.trim() } : undefined;
}

/** A default with the files that it names read in: JSON and YAML as data, and others as text. */
export function resolveDefault(value: unknown, include: (path: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => resolveDefault(item, include));
  if (value instanceof Map)
    return new Map([...value].map(([key, inner]) => [key, resolveDefault(inner, include)]));
  if (isRecord(value))
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [key, resolveDefault(inner, include)]),
    );
  const reference = typeof value === 'string' ? referenceIn(value) : undefined;
  if (!reference) return value;
  const { scheme, target } = reference;
  if (scheme === 'env')
    throw inputError(
      undefined,
      `Assay reads no environment variable into a prompt. Write the value of ${quote(target.split(':')[0]!)} itself.`,
    );
  const text = include(target);
  try {
    if (!/\.(json|ya?ml)$/i.test(target)) return text;
    // Through JSON, which refuses a list that holds itself.
    const data: unknown = JSON.parse(/\.json$/i.test(target) ? text : JSON.stringify(parse(text)));
    return /[{,]"\d+":/.test(JSON.stringify(data)) ? orderedData(parse(text, { mapAsMap: true })) : data;
  } catch (error) {
    throw inputError(
      undefined,
      `${quote(target)} cannot be read (${messageOf(error).split('\n')[0]!}). Correct it.`,
    );
  }
}
