import { inputError, type Place } from '../../diagnostics';
import { quote } from '../../names';
import { entriesOf, find, itemsOf, typedValueOf, type Tree } from '../../settings/tree';
import type { Source } from '../../source';
import type { Contents } from './contents';
import { roleOf } from './messageList';
import type { PlacedPassage, Syntax } from './passages';
import { stringIn } from './strings';
import { oneMessageIn } from './textFile';

// The two forms in which LangChain writes a prompt: that of `prompt.save`, and that of `dumps`.

const syntaxes = new Map<string, Syntax>([
  ['f-string', 'format'],
  ['jinja2', 'jinja'],
]);

/** Opens the file that a `template_path` names. */
type OpenText = (path: string, place: Place | undefined) => Source;

export function isLangChainPrompt(tree: Tree): boolean {
  const has = (key: string) => entriesOf(tree).has(key);
  return has('_type') || has('lc') || (has('input_variables') && (has('template') || has('template_path')));
}

export function readLangChainPrompt(source: Source, tree: Tree, open: OpenText): Contents {
  const kind = kindOf(tree);
  const fields = find(tree, ['kwargs']) ?? tree;
  if (kind === 'ChatPromptTemplate') return chatPromptIn(source, fields);
  if (kind !== 'prompt' && kind !== 'PromptTemplate') throw unsupported(tree);

  const stated = syntaxOf(fields);
  const defaults = new Map(partialsOf(fields));
  const path = given(fields, 'template_path');
  if (!path) return { source, passages: [passageOf(source, fields, 'user')], stated, defaults, warnings: [] };
  if (given(fields, 'template'))
    throw inputError(path.keyPlace, 'This prompt has both "template" and "template_path". Remove one.');
  const text = open(stringIn(source, path, 'template_path').text, path.place);
  return { ...oneMessageIn(text, stated.syntax), stated, defaults };
}

function chatPromptIn(source: Source, fields: Tree): Contents {
  const messages = itemsOf(find(fields, ['messages']));
  if (messages.length === 0) throw inputError(fields.keyPlace, 'This prompt has no messages. Add one.');
  const templateOf = (message: Tree) => find(message, ['kwargs', 'prompt', 'kwargs']);
  const passages = messages.map((message): PlacedPassage => {
    const [, name, isTemplate] =
      /^(System|Human|AI|Chat)Message(PromptTemplate)?$/.exec(kindOf(message)) ?? [];
    const written = isTemplate ? templateOf(message) : find(message, ['kwargs', 'content']);
    if (!name || !written) throw unsupported(message);
    const role = roleOf(
      find(message, ['kwargs', 'role']) ?? { kind: 'text', text: name, place: message.place },
    );
    return isTemplate
      ? passageOf(source, written, role)
      : { role, syntax: 'literal', ...stringIn(source, written, "A message's content") };
  });
  const templates = messages.flatMap((message) => templateOf(message) ?? []);
  const defaults = new Map([...templates, fields].flatMap(partialsOf));
  return { source, passages, stated: syntaxOf(templates[0] ?? fields), defaults, warnings: [] };
}

function passageOf(source: Source, fields: Tree, role: PlacedPassage['role']): PlacedPassage {
  const template = given(fields, 'template');
  if (!template) throw inputError(fields.place, 'This prompt has no "template". Add one.');
  return { role, syntax: syntaxOf(fields).syntax, ...stringIn(source, template, 'The template') };
}

function syntaxOf(fields: Tree): NonNullable<Contents['stated']> {
  const format = given(fields, 'template_format');
  const name = format?.kind === 'text' ? format.text : 'f-string';
  const syntax = syntaxes.get(name);
  if (syntax) return { syntax, place: format?.place };
  throw inputError(format?.place, `Assay does not support ${quote(name)} templates. Use f-string or jinja2.`);
}

function partialsOf(fields: Tree): [string, unknown][] {
  return [...entriesOf(find(fields, ['partial_variables']))]
    .filter(([, value]) => !find(value, ['lc']))
    .map(([name, value]) => [name, typedValueOf(value)]);
}

/** The `_type` of a saved prompt, or the class of a dumped object. */
function kindOf(tree: Tree): string {
  const name = itemsOf(find(tree, ['id'])).at(-1) ?? find(tree, ['_type']);
  return name?.kind === 'text' ? name.text : 'prompt';
}

function given(fields: Tree, key: string): Tree | undefined {
  const value = find(fields, [key]);
  return value?.kind === 'null' ? undefined : value;
}

function unsupported(tree: Tree) {
  return inputError(
    (find(tree, ['_type']) ?? find(tree, ['id']) ?? tree).place,
    `Assay cannot read this ${quote(kindOf(tree))} of LangChain's. It reads a PromptTemplate, and a ChatPromptTemplate whose messages are each one text.`,
  );
}
