import { InputError, isError } from '../diagnostics';
import { find } from '../settings/tree';
import { blockOf, withEntry } from '../settings/yamlEdit';
import { frontMatterIn, parsePrompt } from './prompty';

/** A prompt's text with these settings, each given as one line of YAML. Nothing else in it changes, but its line ends. With `keepsModel`, its own `model` stays for other tools. */
export function withSettings(
  file: string,
  text: string,
  settings: Record<string, string>,
  keepsModel = false,
): string {
  return Object.entries(settings).reduce((edited, [key, yaml]) => {
    const { prompt, diagnostics } = parsePrompt(file, edited);
    const { source, frontMatter, bodyStart } = prompt;
    if (bodyStart > 0 && !frontMatter) throw new InputError(diagnostics.filter(isError));
    const own = ['metadata', 'assay', key];
    // Other Prompty tools understand a model's name, and nothing else of Assay's.
    const isPlainModel =
      key === 'model' &&
      !keepsModel &&
      !yaml.startsWith('{') &&
      !find(frontMatter, own) &&
      find(frontMatter, [key])?.kind !== 'map';
    const path = isPlainModel ? [key] : own;
    if (frontMatter?.kind === 'map') return withEntry(source, frontMatter, path, yaml);
    const start = frontMatterIn(source.text)?.start ?? 0;
    const lines = `${path[0]!}:${blockOf(path.slice(1), yaml, '')}\n`;
    return (
      source.text.slice(0, start) + (bodyStart > 0 ? lines : `---\n${lines}---\n`) + source.text.slice(start)
    );
  }, text);
}
