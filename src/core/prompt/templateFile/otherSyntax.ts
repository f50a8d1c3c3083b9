import { error, type Diagnostic, type DiagnosticDetail } from '../../diagnostics';
import { quote } from '../../names';
import { placeOf } from '../../source';
import { readsIn, type Read } from '../../template/reads';
import { isName } from '../../template/writing';
import type { Contents } from './contents';
import { parsePassages, type Syntax } from './passages';

// Each syntax takes the other's variables for text, and would send a prompt with no row in it.

interface OtherReading {
  syntax: Syntax;
  /** The variables that the file would have. There is at least one. */
  reads: Read[];
}

const syntaxNames = { jinja: 'Jinja', format: 'a Python format string' };

/** Undefined unless the file is sound in the syntax that it is not read in, and has variables there. */
export function otherReadingOf({ passages, stated }: Contents): OtherReading | undefined {
  if (stated) return undefined;
  const syntax = passages[0]!.syntax === 'format' ? 'jinja' : 'format';
  const { nodes, error: fault } = parsePassages(
    passages.map((passage) => ({ ...passage, syntax, text: withPlainFields(passage.text) })),
  );
  const reads = readsIn(nodes).filter(
    ({ name, isLocal }) => !isLocal && (isName(name) || /^\d+$/.test(name)),
  );
  return fault || reads.length === 0 ? undefined : { syntax, reads };
}

/** `{text!r}` and `{score:.2f}` are refused, but they too are signs of a format string. The text keeps its length. */
function withPlainFields(text: string): string {
  return text.replace(/(?<!\{)(\{\w+)((?:![ra])?(?::[<>^]?[\d.,]+[a-z%]?)?)\}/g, (whole, name: string) =>
    `${name}}`.padEnd(whole.length),
  );
}

export function choiceOf(...syntaxes: Syntax[]): DiagnosticDetail {
  const choices = syntaxes.map((value) => ({
    title: `Read it as ${syntaxNames[value]}`,
    setting: ['template', 'syntax'] as [string, string],
    value,
  }));
  return { code: 'unsettled', choices };
}

export function adviceToRead(syntax: Syntax): string {
  return `If the file is ${syntaxNames[syntax]}, set template.syntax to ${syntax}.`;
}

interface Reading {
  /** Whether `template.syntax` is written. */
  isChosen: boolean;
  /** Whether the template, as it is read, takes anything from the row. */
  readsRow: boolean;
  isColumn: (name: string) => boolean;
}

/** An error if the row may be in the variables that are taken for text. */
export function doubtAboutSyntax(
  contents: Contents,
  { isChosen, readsRow, isColumn }: Reading,
): Diagnostic[] {
  const other = otherReadingOf(contents);
  const ofRow = other?.reads.find(({ name }) => isColumn(name));
  if (!other || (readsRow && (isChosen || !ofRow))) return [];
  const read = ofRow ?? other.reads[0]!;
  const used = other.syntax === 'jinja' ? 'format' : 'jinja';
  const written = used === 'jinja' ? `{${read.name}}` : `{{ ${read.name} }}`;
  const fault = `The file is read as ${syntaxNames[used]}, so ${quote(written)} would be sent as it is written.`;
  const otherwise = readsRow ? ` If that is meant, set it to ${used}.` : '';
  const detail = readsRow ? choiceOf(other.syntax, used) : choiceOf(other.syntax);
  return [
    error(placeOf(contents.source, read), `${fault} ${adviceToRead(other.syntax)}${otherwise}`, detail),
  ];
}
