import { InputError, isError } from '../diagnostics';
import { entriesOf, find, type Tree } from '../settings/tree';
import { offsetOf, type Source } from '../source';
import { parsePrompt } from './prompty';

/** A prompt's text with these settings, each given as one line of YAML. Nothing else in it changes, but its line ends. */
export function withSettings(file: string, text: string, settings: Record<string, string>): string {
  return Object.entries(settings).reduce((edited, [key, yaml]) => {
    const { prompt, diagnostics } = parsePrompt(file, edited);
    const { source, frontMatter, bodyStart } = prompt;
    if (bodyStart > 0 && !frontMatter) throw new InputError(diagnostics.filter(isError));
    const own = ['metadata', 'assay', key];
    // Other Prompty tools understand a model's name, and nothing else of Assay's.
    const isPlainModel =
      key === 'model' &&
      !yaml.startsWith('{') &&
      !find(frontMatter, own) &&
      find(frontMatter, [key])?.kind !== 'map';
    const path = isPlainModel ? [key] : own;
    if (frontMatter?.kind === 'map') return withEntry(source, frontMatter, path, yaml);
    const start = bodyStart > 0 ? source.text.indexOf('\n', source.text.indexOf('---')) + 1 : 0;
    const lines = `${path[0]!}:${blockOf(path.slice(1), yaml, '')}\n`;
    return (
      source.text.slice(0, start) + (bodyStart > 0 ? lines : `---\n${lines}---\n`) + source.text.slice(start)
    );
  }, text);
}

/** What follows a key's colon, for a key that is indented by `indent`. */
function blockOf([key, ...rest]: string[], yaml: string, indent: string): string {
  return key === undefined ? ` ${yaml}` : `\n${indent}  ${key}:${blockOf(rest, yaml, `${indent}  `)}`;
}

/** The source's text with `yaml` at `path` in the map. */
export function withEntry(source: Source, map: Tree, [key, ...rest]: string[], yaml: string): string {
  const { text } = source;
  const entry = entriesOf(map).get(key!);
  if (entry?.kind === 'map' && rest.length) return withEntry(source, entry, rest, yaml);

  const start = offsetOf(source, map.place!.line, map.place!.column);
  const isFlow = text[start] === '{';
  const indent = ' '.repeat(map.place!.column - 1);
  const value = isFlow
    ? ` ${rest.reduceRight((inner, name) => `{ ${name}: ${inner} }`, yaml)}`
    : blockOf(rest, yaml, indent);
  const endOf = ({ place }: Tree) =>
    text.slice(0, offsetOf(source, place!.endLine, place!.endColumn)).trimEnd().length;
  const splice = (from: number, to: number, inserted: string) =>
    text.slice(0, from) + inserted + text.slice(to);
  if (entry) {
    const keyEnd = offsetOf(source, entry.keyPlace!.endLine, entry.keyPlace!.endColumn);
    return splice(keyEnd, Math.max(keyEnd, endOf(entry)), `:${value}`);
  }
  if (isFlow) return splice(start + 1, start + 1, ` ${key!}:${value}${entriesOf(map).size ? ',' : ' '}`);
  const lineEnd = `${text}\n`.indexOf('\n', endOf(map));
  return splice(lineEnd, lineEnd, `\n${indent}${key!}:${value}`);
}
