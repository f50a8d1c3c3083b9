import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import type { Files } from '../../data/files';
import { InputError, inputError, type Place } from '../../diagnostics';
import { baseName } from '../../format';
import { parseYaml, type Tree } from '../../settings/tree';
import { placeOf, sourceOf, type Source } from '../../source';
import { longestPromptFile } from '../prompty';
import type { Contents } from './contents';
import { isLangChainPrompt, readLangChainPrompt } from './langChain';
import { readMessageList } from './messageList';
import type { Syntax } from './passages';
import { readTextFile } from './textFile';

export type TemplateFiles = Pick<Files, 'resolve' | 'exists' | 'readText'>;

/** Read as text, each of these would be sent whole, which no application does. */
const refusals: [name: RegExp, why: string][] = [
  [/\.prompty$/i, 'is a Prompty file. Evaluate that file directly, or list it under "prompts" in a study'],
  [
    /\.(?:py|ipynb|[cm]?[jt]sx?|java|kt|go|rs|rb|php|cs|toml)$/i,
    'holds more than a prompt, and Assay runs no code. Move the prompt to a text file that the application reads, and name that',
  ],
  [
    /\.(?:jsonl|ndjson|json[c5]|(?:json|ya?ml)\.(?:j2|jinja2?|te?mpl|tpl))$/i,
    'is not plain JSON or YAML. Keep the messages in a .json or .yaml file, with the variables inside its strings',
  ],
];

export const isStructured = (file: string): boolean => /\.(?:json|ya?ml)$/i.test(file);

/** `place` is where the file is named. `syntax` is for a file that does not state its own. */
export function readContents(
  file: string,
  place: Place | undefined,
  syntax: Syntax,
  files: TemplateFiles,
): Contents {
  const refusal = refusals.find(([name]) => name.test(file));
  if (refusal) throw inputError(place, `${baseName(file)} ${refusal[1]}.`);
  const source = openSource(file, place, files);
  if (!isStructured(file)) return readTextFile(source, syntax);
  const tree = treeIn(source);
  if (!isLangChainPrompt(tree)) return readMessageList(source, tree, syntax);
  return readLangChainPrompt(source, tree, (path, at) => openSource(findAbove(path, file, files), at, files));
}

function openSource(file: string, place: Place | undefined, files: TemplateFiles): Source {
  const text = files.readText(file, place);
  if (text.length <= longestPromptFile) return sourceOf(file, text);
  throw inputError(
    place,
    `${baseName(file)} has over a million characters, which is too many for a template.`,
  );
}

export function treeIn(source: Source): Tree {
  // JSON is YAML too, and that parser refuses what is too deeply nested before the other can overflow the stack.
  const { tree, diagnostics } = parseYaml(source.text, (span) => placeOf(source, span));
  const errors: ParseError[] = [];
  if (/\.json$/i.test(source.file)) parse(source.text, errors, { disallowComments: true });
  if (errors[0]) {
    const { error, offset, length } = errors[0];
    const fault = printParseErrorCode(error).replace(/\B[A-Z]/g, ' $&');
    const place = placeOf(source, { start: offset, end: offset + length });
    throw inputError(place, `This is not valid JSON: ${fault.toLowerCase()}.`);
  }
  if (tree) return tree;
  throw new InputError(diagnostics);
}

/** LangChain takes a path from the application's working directory, which is the file's folder or one above it. */
function findAbove(path: string, namedIn: string, files: TemplateFiles): string {
  for (let inner = namedIn; files.resolve('.', inner) !== inner; inner = files.resolve('.', inner)) {
    const file = files.resolve(path, inner);
    if (files.exists(file)) return file;
  }
  return files.resolve(path, namedIn);
}
