import path from 'node:path';
import type { Files } from '../core/data/files';
import { inputError } from '../core/diagnostics';
import { isFrozenFile } from '../core/frozen/fileName';
import { quote } from '../core/names';
import type { PromptInput } from '../core/plans/plan';
import { isPromptFile } from '../core/prompt/prompty';
import {
  hasTextTemplateName,
  looksLikeTemplate,
  settingsFileBeside,
  templateFilesOf,
} from '../core/prompt/templateFile/survey';
import { parseOverride, textOverride, type Override } from '../core/settings/overrides';
import { entriesOf, type Tree } from '../core/settings/tree';
import { isStudyFile } from '../core/studies/studyFile';
import { diskFiles } from '../node/files';

export interface OverrideFlags {
  model?: string;
  data?: string;
  limit?: string;
  set?: string[];
  allowRead?: string[];
}

export function wholeNumberFlag(flag: string, given: string, least: number): number {
  if (/^\d+$/.test(given) && Number(given) >= least) return Number(given);
  throw inputError(
    undefined,
    `${flag} needs a whole number${least ? ` from ${least} on` : ''}, not ${quote(given)}.`,
  );
}

/** What a command may take in place of a prompt. */
const otherKinds = {
  study: { is: isStudyFile, names: 'a prompt or a study. Name a .prompty or .assay.yaml' },
  frozen: { is: isFrozenFile, names: 'a prompt or a frozen classifier. Name a .prompty or .assay.json' },
};

export function frozenFile(given: string): string {
  if (isFrozenFile(given)) return path.resolve(given);
  throw inputError(
    undefined,
    `${given} is not a frozen classifier. Make one with "assay freeze", and name its .assay.json file.`,
  );
}

export function promptInput(given: string, flags: OverrideFlags, takesStudy = false): PromptInput {
  return inputOf(given, flags, takesStudy ? otherKinds.study : undefined);
}

export function promptOrFrozenInput(given: string, flags: OverrideFlags): PromptInput {
  return inputOf(given, flags, otherKinds.frozen);
}

function inputOf(
  given: string,
  { model, data, limit, set = [] }: OverrideFlags,
  kind?: typeof otherKinds.study,
): PromptInput {
  const file = path.resolve(given);
  const files = diskFiles(process.cwd());
  const text = files.readText(file, undefined);
  if (!isPromptFile(file) && !kind?.is(file))
    throw inputError(
      undefined,
      looksLikeTemplate(file, files) || hasTextTemplateName(file)
        ? adviceOnTemplate(given, files)
        : `${given} is not ${kind?.names ?? 'a prompt. Name a .prompty'} file.`,
    );
  const flags = { model, data, 'data.limit': limit };
  const overrides: Override[] = Object.entries(flags).flatMap(([key, value]) =>
    value === undefined ? [] : { ...textOverride(key, value), isHeldOut: key === 'data' },
  );
  return { file, text, overrides: [...overrides, ...set.map(parseOverride)] };
}

function adviceOnTemplate(given: string, files: Files): string {
  const beside = settingsFileBeside(given);
  const [prompt, template] = [beside, given].map((one) => files.resolve(one, undefined)) as [string, string];
  const isSetUp =
    files.exists(prompt) &&
    templateFilesOf(prompt, files.readText(prompt, undefined), files).includes(template);
  return isSetUp
    ? `${given} holds only the messages. Name ${beside}, which has its settings.`
    : `${given} is not a .prompty file. If it is an application's prompt, name the .prompty file that has its settings. To write one: assay init DATA --template ${given}`;
}

/** The files that the user named on the command line, and so agrees to have read. `--allow-read` may name a folder. */
export function agreedFiles({ data, set = [], allowRead = [] }: OverrideFlags): string[] {
  const files = diskFiles(process.cwd());
  const textsIn = (tree: Tree): string[] =>
    tree.kind === 'list'
      ? tree.items.flatMap(textsIn)
      : tree.kind === 'text'
        ? [tree.text]
        : [...entriesOf(tree).values()].flatMap(textsIn);
  const named = [
    ...(data === undefined ? [] : [data]),
    ...set.flatMap((one) => textsIn(parseOverride(one).value)),
  ];
  const resolve = (given: string) => files.resolve(given, undefined);
  return [...named.map(resolve).filter((file) => !files.isFolder(file)), ...allowRead.map(resolve)];
}
