import { inputError } from '../diagnostics';
import { baseName } from '../format';
import { quote } from '../names';
import {
  laidEndToEnd,
  parsePassage,
  parsePassages,
  withoutLastLineEnd,
  type Passage,
} from '../prompt/templateFile/passages';
import type { TemplateFile } from '../prompt/templateFile/withTemplateFile';
import { roleIn } from '../template/messages';
import { parseTemplate } from '../template/parse';
import { readsIn } from '../template/reads';
import type { Expression } from '../template/syntax';
import { fieldText, isName } from '../template/writing';

/** An application's messages as the body of a Prompty file. `notes` say how that differs from them. */
export function exportMessages({ files, passages }: TemplateFile): { body: string; notes: string[] } {
  const name = baseName(files.at(-1)!);
  const refusal = (why: string) =>
    inputError(
      undefined,
      `No Prompty file can send the same messages as ${name}, ${why}. Use that file itself.`,
    );
  const messages: Omit<Passage, 'syntax'>[] = [];
  for (const passage of passages) {
    const text = asJinja(passage, refusal);
    if (passage.role || messages.length === 0) messages.push({ role: passage.role, text });
    else messages.at(-1)!.text += text;
  }
  const exact = messages.filter(({ role }) => role);
  const roleLine = exact.flatMap(({ text }) => text.split('\n')).find(roleIn);
  if (roleLine) throw refusal(`in which the line ${quote(roleLine.trim())} is text`);
  const [apart, together] = [
    parsePassages(laidEndToEnd(passages).placed),
    parseTemplate(messages.map(({ text }) => text).join('\n')),
  ].map(({ nodes }) => readsIn(nodes).filter(({ isLocal }) => isLocal).length);
  if (apart !== together) throw refusal('in which a name that one message sets is not set in the next');
  // A trim marker at a message's end would take the line break beside a role line.
  const guarded = (text: string) => text.replace(/^(?=\s*\{[{%#]-)|(?<=-[}%#]\}\s*)$/g, '{# #}');
  return {
    body: messages.map(({ role, text }) => (role ? `${role}:\n${guarded(text)}\n` : `${text}\n`)).join(''),
    notes: [
      `The messages are a copy of those in ${name}, and will not follow its edits.`,
      ...(exact.some(({ text }) => /^\n|\n$/.test(text))
        ? ['A message there begins or ends with a line break, which Prompty tools drop.']
        : []),
    ],
  };
}

function asJinja(passage: Passage, refusal: (why: string) => Error): string {
  if (passage.syntax === 'jinja') return withoutLastLineEnd(passage.text);
  const written = (value: Expression): string => {
    if (value.kind === 'member' && value.key.kind === 'literal') {
      const key = value.key.value;
      return written(value.of) + (typeof key === 'string' ? fieldText(key) : `[${String(key)}]`);
    }
    if (value.kind === 'name' && isName(value.name)) return value.name;
    throw refusal(`since Jinja has no such variable as ${quote(passage.text.slice(value.start, value.end))}`);
  };
  const parts = parsePassage(passage).nodes.map((node) => {
    if (node.kind === 'output') return `{{ ${written(node.value)} }}`;
    return node.kind === 'text' ? node.text.replace(/\{(?=[{%#]|$)/g, '{{ "{" }}') : '';
  });
  return parts.join('');
}
