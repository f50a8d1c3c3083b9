import { inputError, type Diagnostic } from '../../diagnostics';
import { baseName } from '../../format';
import type { ReadSettings } from '../../settings/read';
import { placeOf } from '../../source';
import type { TemplateNode } from '../../template/syntax';
import type { Prompt } from '../prompty';
import { inlineRolesIn } from '../strayMarks';
import type { Contents } from './contents';
import { adviceToRead, choiceOf, otherReadingOf } from './otherSyntax';
import { parsePassages, type Passage } from './passages';
import { readContents, type TemplateFiles } from './readContents';

/** What is kept of an application's file beside its parsed template. Plain data. */
export interface TemplateFile {
  /** The file that the setting names, and the one that holds the messages, if that is another. */
  files: string[];
  passages: Passage[];
  /** As a prompt's own `notes`. */
  notes: Diagnostic[];
}

export interface WithTemplateFile {
  /** Its `source` and `template` are the application's. */
  prompt: Prompt;
  kept: TemplateFile;
  contents: Contents;
}

/** The prompt with the messages of the file that its `template` setting names. Undefined if it names none. */
export function withTemplateFile(
  own: Prompt,
  read: ReadSettings,
  files: TemplateFiles,
): WithTemplateFile | undefined {
  const setting = read.settings.template;
  if (!setting) return undefined;
  const place = read.placeOf('template', 'file');
  const file = files.resolve(setting.file, place?.file);
  requireNoBody(own, file);
  const contents = readContents(file, place, setting.syntax ?? 'jinja', files);
  const { source, passages, stated, defaults = new Map<string, unknown>() } = contents;
  if (stated && (setting.syntax ?? stated.syntax) !== stated.syntax)
    throw inputError(
      read.placeOf('template', 'syntax'),
      `${baseName(file)} is a LangChain prompt, which has its own syntax: ${stated.syntax}. Remove template.syntax.`,
      choiceOf(stated.syntax),
    );

  const template = templateIn(contents);
  const hasRoleLines = passages[0]!.role === undefined && passages[0]!.syntax === 'jinja';
  const { sure, doubtful } = inlineRolesIn(source, hasRoleLines ? template : []);
  const inputs = new Map(own.inputs);
  for (const [name, value] of defaults)
    if (inputs.get(name)?.default === undefined) inputs.set(name, { default: value });
  const prompt = {
    ...own,
    source,
    template,
    bodyStart: 0,
    inputs,
    doubtfulRoles: doubtful,
    isFromApplication: true,
  };
  const kept = {
    files: [...new Set([file, source.file])],
    passages: passages.map(({ locate, ...passage }) => passage),
    notes: sure,
  };
  return { prompt, kept, contents };
}

/** Throws a syntax error at its place in the file. */
export function templateIn(contents: Contents): TemplateNode[] {
  const { nodes, error } = parsePassages(contents.passages);
  if (!error) return nodes;
  const [place, other] = [placeOf(contents.source, error.span), otherReadingOf(contents)];
  throw other
    ? inputError(place, `${error.message} ${adviceToRead(other.syntax)}`, choiceOf(other.syntax))
    : inputError(place, error.message, error.detail);
}

function requireNoBody({ source, bodyStart, template }: Prompt, file: string): void {
  if (template.every((node) => node.kind === 'text' && node.text.trim() === '')) return;
  const start = source.text.length - source.text.slice(bodyStart).trimStart().length;
  throw inputError(
    placeOf(source, { start, end: source.text.trimEnd().length }),
    `The messages come from ${baseName(file)}, so this text would not be sent. Remove it, or remove the template setting.`,
  );
}
