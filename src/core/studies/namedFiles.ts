import type { Files } from '../data/files';
import { unlessBroken } from '../diagnostics';
import type { PromptInput } from '../plans/plan';
import { referenceIn } from '../prompt/inputs';
import { isPromptFile, parsePrompt } from '../prompt/prompty';
import { parseYaml, type Tree } from '../settings/tree';
import { isStudyFile } from './studyFile';

function textsIn(tree: Tree | undefined): string[] {
  if (tree?.kind === 'list') return tree.items.flatMap(textsIn);
  if (tree?.kind === 'map') return [...tree.entries.values()].flatMap(textsIn);
  return tree?.kind === 'text' ? [referenceIn(tree.text)?.target ?? tree.text] : [];
}

/**
 * A prompt or study, and every path that it, its prompts or its flags name, whether or not this run reads them. Each of
 * their values is taken for a path, so that no setting can be forgotten, and most of the results are no file.
 */
export function namedFiles(
  { file, text, overrides }: Omit<PromptInput, 'text'> & { text?: string },
  files: Files,
): string[] {
  const pathsIn = (owner: string, written: string | undefined) => {
    // A file that is gone or broken names nothing.
    const tree = unlessBroken(() => {
      const source = written ?? files.readText(owner, undefined);
      return isStudyFile(owner)
        ? parseYaml(source, () => undefined).tree
        : parsePrompt(owner, source).prompt.frontMatter;
    });
    return textsIn(tree).map((one) => files.resolve(one, owner));
  };
  // The saved file counts too, where `text` is an editor's or an earlier run's.
  const own =
    isPromptFile(file) || isStudyFile(file) ? [...pathsIn(file, text), ...pathsIn(file, undefined)] : [];
  const ofPrompts = [...new Set(own.filter(isPromptFile))].flatMap((prompt) => pathsIn(prompt, undefined));
  const ofFlags = overrides
    .flatMap(({ value }) => textsIn(value))
    .map((one) => files.resolve(one, undefined));
  return [...new Set([file, ...own, ...ofPrompts, ...ofFlags])];
}
