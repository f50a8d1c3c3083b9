import type { Files } from '../data/files';
import { findName } from '../names';
import { surveyTemplate, templateSetting } from '../prompt/templateFile/survey';
import { applyOverrides, textOverride, type Override } from '../settings/overrides';
import { entriesOf, find } from '../settings/tree';
import type { FirstTemplate } from './firstText';

// A first prompt whose messages are an application's.

export interface TemplateBeginning {
  template: FirstTemplate;
  /** The columns that the template reads. */
  columns: string[];
  /** Its variables that no column gives. */
  open: string[];
}

export const isBuiltIn = (name: string): boolean => /^(labels|rows?|examples|fields)$/.test(name);

/** `overrides` are the settings of `data`, which may have its `inputs`. */
export function beginWithTemplate(
  { file, promptFile, overrides }: { file: string; promptFile: string; overrides: Override[] },
  columnNames: string[],
  files: Files,
): TemplateBeginning {
  const { syntax, variables } = surveyTemplate(file, files);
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
  };
}

/** A template's only variable can only be the row's only text. */
export function plainInputs({ columns, open }: TemplateBeginning, text: string[]): Override[] {
  const isPlain = columns.length === 0 && open.length === 1 && text.length === 1;
  return isPlain ? [textOverride(`data.inputs.${open[0]!}`, text[0]!)] : [];
}
