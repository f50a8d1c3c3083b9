import { unlessBroken } from '../../diagnostics';
import { applyOverrides } from '../../settings/overrides';
import { find } from '../../settings/tree';
import { scalarText } from '../../settings/yamlText';
import { readsIn } from '../../template/reads';
import { parsePrompt } from '../prompty';
import { otherReadingOf } from './otherSyntax';
import { parsePassages, type Syntax } from './passages';
import { isStructured, readContents, type TemplateFiles } from './readContents';
import { templateIn } from './withTemplateFile';

// What can be told of an application's file without a dataset.

interface TemplateSurvey {
  /** Absent where no setting is needed. */
  syntax?: Syntax;
  /** The variables that the file gives no value itself. */
  variables: string[];
  /** It is read as Jinja, and has variables as a format string too. */
  isUnclear: boolean;
}

/** Throws what is wrong with the file. Without a `given` syntax, it is Jinja unless only the other finds variables. */
export function surveyTemplate(file: string, files: TemplateFiles, given?: Syntax): TemplateSurvey {
  const asGiven = readContents(file, undefined, given ?? 'jinja', files);
  const { nodes, error } = parsePassages(asGiven.passages);
  const mayBeFormat = !given && otherReadingOf(asGiven) !== undefined;
  const isFormat = mayBeFormat && (error !== undefined || readsIn(nodes).length === 0);
  const contents = isFormat ? readContents(file, undefined, 'format', files) : asGiven;
  const reads = readsIn(templateIn(contents)).filter(
    ({ name, isLocal }) => !isLocal && !contents.defaults?.has(name),
  );
  return {
    syntax: isFormat ? 'format' : given,
    variables: [...new Set(reads.map(({ name }) => name))],
    isUnclear: mayBeFormat && !isFormat,
  };
}

export const hasTextTemplateName = (file: string): boolean =>
  /\.(?:txt|md|j2|jinja2?|te?mpl|tpl|prompt)$/i.test(file);

/** Whether a file that no prompt names reads as a template with variables. */
export function looksLikeTemplate(file: string, files: TemplateFiles): boolean {
  if (!hasTextTemplateName(file) && !isStructured(file)) return false;
  return Boolean(unlessBroken(() => surveyTemplate(file, files))?.variables.length);
}

/** Where a new prompt for an application's file goes. */
export function settingsFileBeside(file: string): string {
  return `${file.replace(/(?<=[^\\/])\.\w+$/, '')}.prompty`;
}

/** The value of the `template` setting, as YAML. */
export function templateSetting(path: string, syntax: Syntax | undefined): string {
  return syntax ? `{ file: ${scalarText(path)}, syntax: ${syntax} }` : scalarText(path);
}

/** The `template` setting as a prompt writes it, whatever is wrong with its other settings. */
export function templateNamedIn(promptFile: string, text: string, files: Pick<TemplateFiles, 'resolve'>) {
  const setting = find(applyOverrides(parsePrompt(promptFile, text).prompt.settings, []), ['template']);
  const [path, syntax] = ['file', 'syntax'].map((key) => find(setting, [key]));
  if (path?.kind !== 'text') return undefined;
  const isFormat = syntax?.kind === 'text' && syntax.text === 'format';
  return { file: files.resolve(path.text, promptFile), syntax: isFormat ? ('format' as const) : undefined };
}

/** The application's files that a prompt takes its messages from. */
export function templateFilesOf(promptFile: string, text: string, files: TemplateFiles): string[] {
  const { file } = templateNamedIn(promptFile, text, files) ?? {};
  if (file === undefined) return [];
  const holder = unlessBroken(() => readContents(file, undefined, 'jinja', files).source.file);
  return [...new Set([file, holder ?? file])];
}
