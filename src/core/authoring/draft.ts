import { diagnosticsIn } from '../diagnostics';
import { frontMatterIn, ownSettingsPath, parsePrompt } from '../prompt/prompty';
import { mapsOfFreeKeys } from '../settings/overrides';
import { find, parseYaml, type Path, type Tree } from '../settings/tree';
import { placeOf, sourceOf, type Source, type Span } from '../source';
import { isStudyFile } from '../studies/studyFile';
import type { TemplateNode } from '../template/syntax';

/** A prompt or a study as it is being typed. */
export interface Draft {
  source: Source;
  isStudy: boolean;
  /** Where the YAML lies, if there is any. */
  yaml?: Span;
  /** Where the template begins. */
  bodyStart: number;
  /** As far as it can be read. */
  template: TemplateNode[];
  /** Absent while the YAML is broken. */
  tree?: Tree;
  /** The map that holds Assay's settings. */
  settings?: Tree;
}

export function draftOf(file: string, text: string): Draft {
  if (!isStudyFile(file)) {
    const { source, frontMatter: tree, bodyStart, template } = parsePrompt(file, text).prompt;
    return {
      source,
      isStudy: false,
      yaml: frontMatterIn(source.text),
      bodyStart,
      template,
      tree,
      settings: find(tree, ownSettingsPath),
    };
  }
  const source = sourceOf(file, text);
  const end = source.text.length;
  const draft = { source, isStudy: true, yaml: { start: 0, end }, bodyStart: end, template: [] };
  try {
    const { tree } = parseYaml(source.text, (span) => placeOf(source, span));
    return { ...draft, tree, settings: tree };
  } catch (thrown) {
    diagnosticsIn(thrown);
    return draft;
  }
}

/** The setting that a path of keys in the file stands for, without lists' indices. Undefined outside Assay's. */
export function settingAt({ isStudy }: Pick<Draft, 'isStudy'>, path: Path): string[] | undefined {
  const keys = path.filter((key) => typeof key === 'string');
  if (!isStudy)
    return keys[0] === 'model'
      ? keys
      : keys[0] === 'metadata' && keys[1] === 'assay'
        ? keys.slice(2)
        : undefined;
  const setting: string[] = [];
  for (const key of keys.slice(Number(keys[0] === 'vary' && keys.length > 1)))
    setting.push(...(mapsOfFreeKeys.includes(setting.at(-1) ?? '') ? [key] : key.split('.')));
  return setting[0] === 'models' ? setting.with(0, 'model') : setting;
}

type ValueKind = 'dataset' | 'prompt' | 'template' | 'model' | 'column' | 'label' | 'cell';

const valueKinds: [RegExp, ValueKind][] = [
  [/^(data|examples|(examples|learn)\.from)$|^(data|(examples|learn)\.from)\.file$/, 'dataset'],
  [/^prompts$/, 'prompt'],
  [/^template(\.file)?$/, 'template'],
  [/^model(\.id)?$/, 'model'],
  [
    /^(data|(examples|learn)\.from)\.(label|id|text|raters|item|group|split\.column|inputs\..+)$|^model\.column$|^fields(\..+\.label)?$/,
    'column',
  ],
  [/^(positive|answer\.unparsed|(data|(examples|learn)\.from)\.relabel\..+)$/, 'label'],
  [/^(data|(examples|learn)\.from)\.where\..+$/, 'cell'],
];

/** Whether such a value is a path, or for a model may be one. */
export function mayBePath(kind: ValueKind | undefined): kind is 'dataset' | 'prompt' | 'template' | 'model' {
  return kind === 'dataset' || kind === 'prompt' || kind === 'template' || kind === 'model';
}

/** What a setting's text names, where that is something of the user's. */
export function valueKindOf(setting: string[]): ValueKind | undefined {
  return valueKinds.find(([pattern]) => pattern.test(setting.join('.')))?.[1];
}

export function* nodesIn(tree: Tree | undefined, path: Path = []): Generator<{ node: Tree; path: Path }> {
  if (!tree) return;
  yield { node: tree, path };
  if (tree.kind === 'list' || tree.kind === 'map')
    for (const [key, child] of tree.kind === 'list' ? tree.items.entries() : tree.entries)
      yield* nodesIn(child, [...path, key]);
}
