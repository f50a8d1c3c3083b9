import type { Files } from '../data/files';
import { inputError } from '../diagnostics';
import { baseName } from '../format';
import { findName } from '../names';
import { surveyTemplate, templateSetting } from '../prompt/templateFile/survey';
import { applyOverrides, textOverride, type Override } from '../settings/overrides';
import { entriesOf, find } from '../settings/tree';
import type { FirstTemplate } from './firstText';

// A first prompt whose messages are an application's.

interface TemplateBeginning {
  template: FirstTemplate;
  /** The columns that the template reads. */
  columns: string[];
  /** Its variables that no column gives. */
  open: string[];
  /** It has other variables in the other syntax. */
  isUnclear: boolean;
}

export const isBuiltIn = (name: string): boolean => /^(labels|rows?|examples|fields)$/.test(name);

/** `overrides` are the settings of `data`, which may have its `inputs`. */
export function beginWithTemplate(
  { file, promptFile, overrides }: { file: string; promptFile: string; overrides: Override[] },
  columnNames: string[],
  files: Files,
): TemplateBeginning {
  const { syntax, variables, isUnclear } = surveyTemplate(file, files);
  if (variables.length === 0)
    throw inputError(
      undefined,
      `${baseName(file)} has no variable, so every row would get the same answer. Name a file with one, such as {text} or {{ text }}.`,
    );
  const inputs = entriesOf(find(applyOverrides(undefined, overrides), ['data', 0, 'inputs']));
  const columnOf = (name: string) => {
    const input = inputs.get(name);
    return input?.kind === 'text' ? input.text : columnNames[findName(columnNames, name)];
  };
  const own = variables.filter((name) => inputs.has(name) || !isBuiltIn(name));
  return {
    template: {
      setting: templateSetting(files.relative(file, promptFile), syntax),
      readsExamples: variables.includes('examples') && syntax !== 'format',
    },
    columns: [...new Set(own.flatMap((name) => columnOf(name) ?? []))],
    open: own.filter((name) => columnOf(name) === undefined),
    isUnclear,
  };
}

/** A template's only variable can only be the row's only text. */
export function plainInputs({ columns, open, isUnclear }: TemplateBeginning, text: string[]): Override[] {
  const isPlain = !isUnclear && columns.length === 0 && open.length === 1 && text.length === 1;
  return isPlain ? [textOverride(`data.inputs.${open[0]!}`, text[0]!)] : [];
}
