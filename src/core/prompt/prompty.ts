import { error, InputError, type Diagnostic } from '../diagnostics';
import { baseName } from '../format';
import { nearestName, quote, unknownName } from '../names';
import { settingsSchema } from '../settings/schema';
import { entriesOf, find, mapOf, parseYaml, type ParsedYaml, type Tree } from '../settings/tree';
import { placeOf, sourceOf, type Source, type Span } from '../source';
import { parseTemplate } from '../template/parse';
import type { TemplateNode } from '../template/syntax';
import { inputsOf, type Input } from './inputs';
import { parametersOf, type Parameter } from './parameters';
import { inlineRolesIn } from './strayMarks';
import { unsupportedIn } from './unsupported';

export interface Prompt {
  source: Source;
  name: string;
  /** Absent if there is none, or it cannot be read. */
  frontMatter?: Tree;
  /** `metadata.assay`, over the file's own `model`. */
  settings: Tree;
  inputs: Map<string, Input>;
  parameters: Map<string, Parameter>;
  /** Warnings that stop a run on a chat model, which would be sent another prompt than the one meant. */
  notes: Diagnostic[];
  /** Warnings that stop nothing, of lines such as "System: Windows 11", which may be meant as text. */
  doubtfulRoles: Diagnostic[];
  template: TemplateNode[];
  /** Where the template begins in the source. */
  bodyStart: number;
  /** The source and the template are of the file that the `template` setting names. See `withTemplateFile`. */
  isFromApplication?: boolean;
}

export const longestPromptFile = 1_000_000;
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

export const ownSettingsPath = ['metadata', 'assay'];

export const isPromptFile = (file: string): boolean => /\.prompty$/i.test(file);

/** Reads as much as it can of any text. */
export function parsePrompt(file: string, text: string): { prompt: Prompt; diagnostics: Diagnostic[] } {
  const source = sourceOf(file, text.length > longestPromptFile ? '' : text);
  const top = placeOf(source, { start: 0, end: source.lineStarts[1] ?? source.text.length });
  const { tree, ordered, bodyStart, diagnostics } = readFrontMatter(source);
  if (text.length > longestPromptFile)
    diagnostics.push(error(top, 'A prompt file can have at most a million characters.'));

  const format = ['template.format.kind', 'template.format', 'template.type', 'template']
    .map((key) => find(tree, key.split('.')))
    .find((node) => node?.kind === 'text');
  const isJinja =
    format?.kind !== 'text' || namesFile(format) || format.text.toLowerCase().startsWith('jinja');
  if (!isJinja)
    diagnostics.push(
      error(format.place, `Assay does not support ${quote(format.text)} templates. Rewrite it in jinja2.`),
    );
  const parsed = parseTemplate(isJinja ? source.text : '', bodyStart);
  if (parsed.error) {
    const { span, message, detail } = parsed.error;
    const isMustache = /^\{\{\s*[#^/>&]/.test(
      source.text.slice(source.text.lastIndexOf('{{', span.start), span.end + 1),
    );
    const place = placeOf(source, span);
    diagnostics.push(
      isMustache
        ? error(
            place,
            'Assay does not support Mustache. Use jinja2, as in {% for item in items %} … {% endfor %}.',
          )
        : error(place, message, detail),
    );
  }

  const name = find(tree, ['name']);
  const inlineRoles = inlineRolesIn(source, parsed.nodes);
  const prompt: Prompt = {
    source,
    name: name?.kind === 'text' ? name.text : baseName(file).replace(/\.prompty$/, ''),
    frontMatter: tree,
    settings: { place: top, ...settingsOf(tree, diagnostics) },
    inputs: inputsOf(ordered),
    parameters: parametersOf(ordered, tree),
    notes: [...unsupportedIn(source, tree, bodyStart), ...inlineRoles.sure],
    doubtfulRoles: inlineRoles.doubtful,
    template: parsed.nodes,
    bodyStart,
  };
  return { prompt, diagnostics };
}

/** Where the YAML lies. One that is not closed takes the rest of the text. */
export function frontMatterIn(text: string): (Span & { bodyStart: number; isClosed: boolean }) | undefined {
  const start = /^\s*(?:---|\+\+\+)[ \t]*\n/.exec(text)?.[0].length;
  if (start === undefined) return undefined;
  // Only a front matter that opens with "+++" can end with it.
  const closing = (
    text.trimStart().startsWith('+') ? /^(?:---|\+\+\+)[ \t]*(?:\n|$)/m : /^---[ \t]*(?:\n|$)/m
  ).exec(text.slice(start));
  const end = closing ? start + closing.index : text.length;
  return { start, end, bodyStart: end + (closing?.[0].length ?? 0), isClosed: closing !== null };
}

/** Whether it was written for Assay, or adapted to it. */
export function hasOwnSettings({ frontMatter }: Prompt): boolean {
  return find(frontMatter, ownSettingsPath) !== undefined;
}

function readFrontMatter(source: Source): ParsedYaml & { bodyStart: number } {
  const found = frontMatterIn(source.text);
  if (!found) return { bodyStart: 0, diagnostics: [] };
  const { start, end, bodyStart, isClosed } = found;
  if (!isClosed) {
    const place = placeOf(source, { start: 0, end: start - 1 });
    const message = `The front matter is not closed. End it with a line of ${quote(source.text.slice(0, start).trim())}.`;
    return { bodyStart, diagnostics: [error(place, message)] };
  }
  try {
    const yaml = parseYaml(source.text.slice(start, end), (span) =>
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

/** Prompty has a `template` of its own, which says the format of the body and names no file. */
function namesFile(template: Tree): boolean {
  return template.kind === 'text' ? /\.[a-z]\w*$/i.test(template.text) : entriesOf(template).has('file');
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
  const isSetting = (key: string, value: Tree) =>
    key === 'template' ? namesFile(value) : names.includes(key);
  for (const [key, value] of entriesOf(frontMatter)) {
    if (key === 'assay' || (key !== 'model' && isSetting(key, value))) {
      diagnostics.push(
        error(value.keyPlace, `Assay reads its settings under metadata.assay. Move ${quote(key)} there.`),
      );
    }
  }
  for (const [key, value] of entriesOf(metadata)) {
    const { keyPlace } = value;
    if (assay && isSetting(key, value)) {
      diagnostics.push(
        error(keyPlace, `${quote(key)} is beside "assay", where it has no effect. Indent it further.`),
      );
    } else if (!assay && nearestName(key, ['assay'])) {
      diagnostics.push(
        error(keyPlace, ...unknownName(`Unknown section ${quote(key)}.`, key, ['assay'], 'sections')),
      );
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
