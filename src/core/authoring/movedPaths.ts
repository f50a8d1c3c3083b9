import { unlessBroken } from '../diagnostics';
import { referenceIn } from '../prompt/inputs';
import { parsePrompt } from '../prompt/prompty';
import { parseYaml, type Tree } from '../settings/tree';
import { scalarText } from '../settings/yamlText';
import { placeOf, sourceOf, spanOf, spliced, type Splice } from '../source';
import { isStudyFile } from '../studies/studyFile';

// Labels and column names can look like files, so only these settings are taken for paths.
const pathKey = /(?:^|\.)(?:data|file|examples|from|template|prompts|models?|model\.id)$/;
const ownNames = /(?:^|\.)(?:labels|relabel|where|inputs|request)(?:\.|$)/;

type Text = Extract<Tree, { kind: 'text' }>;

export function pathsIn(tree: Tree | undefined, key = ''): Text[] {
  if (tree?.kind === 'list') return tree.items.flatMap((item) => pathsIn(item, key));
  if (tree?.kind === 'map')
    return [...tree.entries].flatMap(([name, inner]) => pathsIn(inner, `${key}.${name}`));
  if (tree?.kind !== 'text') return [];
  return referenceIn(tree.text)?.scheme === 'file' || (pathKey.test(key) && !ownNames.test(key))
    ? [tree]
    : [];
}

/** A prompt's or study's text with each path as `pathNow` gives it. One that cannot be read stays as it is. */
export function withPaths(file: string, saved: string, pathNow: (written: string) => string): string {
  const source = sourceOf(file, saved);
  const tree = unlessBroken(() =>
    isStudyFile(file)
      ? parseYaml(source.text, (span) => placeOf(source, span)).tree
      : parsePrompt(file, saved).prompt.frontMatter,
  );
  // An alias has its anchor's place.
  const edits = new Map<number, Splice>();
  for (const { text, place } of pathsIn(tree)) {
    const reference = referenceIn(text);
    const written = reference?.target ?? text;
    const [now, span] = [pathNow(written), spanOf(source, place!)];
    if (now !== written)
      edits.set(span.start, { ...span, text: scalarText(reference ? `\${file:${now}}` : now) });
  }
  return [...edits.values()].sort((a, b) => b.start - a.start).reduce(spliced, source.text);
}
