import { warning, wholeLine, type Diagnostic } from '../../diagnostics';
import { quote } from '../../names';
import type { Source, Span } from '../../source';
import { roleIn } from '../../template/messages';
import type { TemplateNode } from '../../template/syntax';
import type { Contents } from './contents';
import { parsePassage, type Syntax } from './passages';

/** The whole file as one user message. */
export function oneMessageIn(source: Source, syntax: Syntax): Contents {
  const locate = ({ start, end }: Span) => ({ start, end });
  return { source, passages: [{ role: 'user', text: source.text, syntax, locate }], warnings: [] };
}

/** One user message, unless it has role lines. */
export function readTextFile(source: Source, syntax: Syntax): Contents {
  const whole = oneMessageIn(source, syntax);
  const { role, ...passage } = whole.passages[0]!;
  const lines = outlineOf(parsePassage(passage).nodes).split('\n');
  // With no other role, "Assistant:" is the cue for the answer.
  if (lines.every((line) => (roleIn(line) ?? 'assistant') === 'assistant')) return whole;
  return { source, passages: [passage], warnings: doubtAboutHeadings(source, lines) };
}

/** The template's own text, with a letter for each value. */
function outlineOf(nodes: TemplateNode[]): string {
  const parts = nodes.map((node) => {
    if (node.kind === 'if') return node.branches.map(({ body }) => outlineOf(body)).join('');
    if (node.kind === 'for') return outlineOf(node.body);
    return node.kind === 'text' ? node.text : node.kind === 'output' ? 'x' : '';
  });
  return parts.join('');
}

/** A "User:" that follows other text may head a quoted conversation, which the application sends as one message. */
function doubtAboutHeadings({ file, text }: Source, lines: string[]): Diagnostic[] {
  const first = lines.findIndex(roleIn);
  const written = lines[first]!.trim();
  if (written === written.toLowerCase() || lines.slice(0, first).join('').trim() === '') return [];
  const line = text.split('\n').findIndex((one) => one.includes(written)) + 1;
  const message = `${quote(written)} is read as a role line, and the text before it as a system message. If the application sends the file as one message, keep it as the content of a JSON or YAML message.`;
  return [warning(wholeLine(file, Math.max(1, line)), message)];
}
