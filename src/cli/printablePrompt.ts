import { parseDocument, visit } from 'yaml';
import { withUnicodeEscapes } from '../core/controlCharacters';
import { inputError } from '../core/diagnostics';
import { frontMatterIn } from '../core/prompt/prompty';
import { spliced, type Splice } from '../core/source';

/** An exported prompt with the same meaning and no control character. Rows' texts are in YAML's double quotes. */
export function printablePrompt(text: string): string {
  const { start: offset, end: yamlEnd } = frontMatterIn(text)!;
  const splices: Splice[] = [];
  visit(parseDocument(text.slice(offset, yamlEnd)), {
    Scalar(_, { type, range }) {
      const [start, end] = [offset + range![0], offset + range![1]];
      const [written, escaped] = [text.slice(start, end), withUnicodeEscapes(text.slice(start, end))];
      if (type === 'QUOTE_DOUBLE' && escaped !== written) splices.push({ start, end, text: escaped });
    },
  });
  const result = splices.reduceRight((edited, splice) => spliced(edited, splice), text);
  const [control] = /[^\P{Cc}\n\t]/u.exec(result) ?? [];
  if (control === undefined) return result;
  throw inputError(
    undefined,
    `The prompt's template or comments hold the control character ${withUnicodeEscapes(control)}, which a terminal would obey. Remove it, or use Export Prompt in the editor.`,
  );
}
