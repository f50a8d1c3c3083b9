import { error, InputError, type Diagnostic } from '../diagnostics';
import { baseName } from '../format';
import { nearestName, quote } from '../names';
import { settingsSchema } from '../settings/schema';
import { entriesOf, find, mapOf, parseYaml, type ParsedYaml, type Tree } from '../settings/tree';
import { placeOf, sourceOf, type Source } from '../source';
import { parseTemplate } from '../template/parse';
import type { TemplateNode } from '../template/syntax';

export interface Prompt {
  source: Source;
  name: string;
  /** Absent if there is none, or it cannot be read. */
  frontMatter?: Tree;
  /** `metadata.assay`, over the file's own `model`. */
  settings: Tree;
  inputDefaults: Map<string, unknown>;
  template: TemplateNode[];
  /** Where the template begins in the source. */
  bodyStart: number;
}

const longestFile = 1_000_000;
// These tell other Prompty tools how to reach a hosted model.
const foreignModelKeys = [
  'api',
  'apiType',
  'provider',
  'connection',
  'configuration',
  'options',
  'parameters',
  'response',
];

export const isPromptFile = (file: string): boolean => /\.prompty$/i.test(file);

/** Reads as much as it can of any text. */
export function parsePrompt(file: string, text: string): { prompt: Prompt; diagnostics: Diagnostic[] } {
  const source = sourceOf(file, text.length > longestFile ? '' : text);
  const top = placeOf(source, { start: 0, end: source.lineStarts[1] ?? source.text.length });
  const { tree, data, bodyStart, diagnostics } = readFrontMatter(source);
  if (text.length > longestFile)
    diagnostics.push(error(top, 'A prompt file can have at most a million characters.'));

  const format = ['template.format.kind', 'template.format', 'template.type', 'template']
    .map((key) => find(tree, key.split('.')))
    .find((node) => node?.kind === 'text');
  const isJinja = format?.kind !== 'text' || format.text.toLowerCase().startsWith('jinja');
  if (!isJinja)
    diagnostics.push(error(format.place, `Assay reads jinja2 templates only, not ${quote(format.text)}.`));
  const parsed = parseTemplate(isJinja ? source.text : '', bodyStart);
  if (parsed.error) diagnostics.push(error(placeOf(source, parsed.error.span), parsed.error.message));

  const name = find(tree, ['name']);
  const prompt: Prompt = {
    source,
    name: name?.kind === 'text' ? name.text : baseName(file).replace(/\.prompty$/, ''),
    frontMatter: tree,
    settings: { place: top, ...settingsOf(tree, diagnostics) },
    inputDefaults: inputDefaultsOf(data),
    template: parsed.nodes,
    bodyStart,
  };
  return { prompt, diagnostics };
}

function readFrontMatter(source: Source): ParsedYaml & { bodyStart: number } {
  const opening = /^\s*---[ \t]*\n/.exec(source.text);
  if (!opening) return { bodyStart: 0, diagnostics: [] };
  const start = opening[0].length;
  const closing = /^---[ \t]*(?:\n|$)/m.exec(source.text.slice(start));
  if (!closing) {
    const place = placeOf(source, { start: 0, end: start - 1 });
    const message = 'The front matter is not closed. End it with a line of "---".';
    return { bodyStart: source.text.length, diagnostics: [error(place, message)] };
  }
  const bodyStart = start + closing.index + closing[0].length;
  try {
    const yaml = parseYaml(source.text.slice(start, start + closing.index), (span) =>
      placeOf(source, { start: start + span.start, end: start + span.end }),
    );
    if (yaml.tree?.kind === 'text' || yaml.tree?.kind === 'list') {
      yaml.diagnostics.push(error(yaml.tree.place, 'The front matter must be lines of "key: value".'));
    }
    return { ...yaml, bodyStart };
  } catch (thrown) {
    if (thrown instanceof InputError) return { bodyStart, diagnostics: thrown.diagnostics };
    throw thrown;
  }
}

function settingsOf(frontMatter: Tree | undefined, diagnostics: Diagnostic[]): Tree {
  const metadata = find(frontMatter, ['metadata']);
  const assay = find(metadata, ['assay']);
  if (assay && assay.kind !== 'map' && assay.kind !== 'null') {
    diagnostics.push(
      error(assay.place, 'metadata.assay must be a map of settings, such as "data: tickets.csv".'),
    );
  }
  // Settings that are indented too little would be ignored, and the run would measure something else.
  const names = Object.keys(settingsSchema.shape);
  for (const [key, { keyPlace }] of entriesOf(frontMatter)) {
    if (key === 'assay' || (key !== 'model' && names.includes(key))) {
      diagnostics.push(
        error(keyPlace, `Assay reads its settings under metadata.assay. Move ${quote(key)} there.`),
      );
    }
  }
  for (const [key, { keyPlace }] of entriesOf(metadata)) {
    if (assay && names.includes(key)) {
      diagnostics.push(
        error(keyPlace, `${quote(key)} is beside "assay", where it has no effect. Indent it further.`),
      );
    } else if (!assay && nearestName(key, ['assay'])) {
      diagnostics.push(error(keyPlace, `Unknown section ${quote(key)}. Did you mean "assay"?`));
    }
  }

  let model = find(frontMatter, ['model']);
  if (model?.kind === 'map') {
    const own = [...model.entries].filter(([key]) => !foreignModelKeys.includes(key));
    model = own.length ? mapOf(own, model) : undefined;
  }
  const entries = new Map([...(model ? [['model', model] as const] : []), ...entriesOf(assay)]);
  return assay ? mapOf(entries, assay) : { kind: 'map', entries };
}

/** Prompty's second version lists its inputs, and its first maps names to descriptions or to bare defaults. */
function inputDefaultsOf(frontMatter: unknown): Map<string, unknown> {
  const isRecord = (value: unknown): value is Record<string, unknown> =>
    typeof value === 'object' && value !== null && !Array.isArray(value);
  const inputs = isRecord(frontMatter) ? frontMatter.inputs : undefined;
  const defaults: [string, unknown][] = Array.isArray(inputs)
    ? inputs.filter(isRecord).map((input) => [String(input.name), input.default])
    : Object.entries(isRecord(inputs) ? inputs : {}).map(([name, input]) => [
        name,
        isRecord(input) ? input.default : input,
      ]);
  return new Map(defaults.filter(([, value]) => value !== undefined && value !== null));
}
