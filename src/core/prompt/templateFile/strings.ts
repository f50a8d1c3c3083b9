import { inputError } from '../../diagnostics';
import type { Tree } from '../../settings/tree';
import { spanOf, type Source, type Span } from '../../source';
import type { PlacedPassage } from './passages';

// A string of JSON or YAML is written with escapes, indentation and folded lines that its value does not have.

const escape = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^])/y;

/** The value of a string, with the way back to the file. `what` names it, for when it is no string. */
export function stringIn(source: Source, node: Tree, what: string): Pick<PlacedPassage, 'text' | 'locate'> {
  if (node.kind !== 'text' || typeof node.typed !== 'string')
    throw inputError(node.place, `${what} must be text. Put it in quotes.`);
  const whole = spanOf(source, node.place!);
  const spans = spansOfCharacters(source.text, whole, node.text);
  return {
    text: node.text,
    locate({ start, end }) {
      const first = spans[start]?.start ?? spans.at(-1)?.end ?? whole.start;
      return { start: first, end: Math.max(first, spans[end - 1]?.end ?? first) };
    },
  };
}

/** Reads the two side by side. Only white space can be matched wrongly, and the next other character sets that right. */
function spansOfCharacters(file: string, whole: Span, value: string): Span[] {
  const style = file[whole.start] ?? '';
  const spans: Span[] = [];
  let at = /[|>]/.test(style)
    ? file.indexOf('\n', whole.start) + 1
    : whole.start + Number(/["']/.test(style));
  while (spans.length < value.length && at < whole.end) {
    const wanted = value[spans.length]!;
    escape.lastIndex = at;
    const written =
      (style === '"'
        ? escape.exec(file)?.[0]
        : style === "'" && file.startsWith("''", at)
          ? "''"
          : undefined) ?? file[at]!;
    const span = { start: at, end: at + written.length };
    const [isSpace, wantsSpace] = [standsForSpace(written), /\s/.test(wanted)];
    if (wantsSpace && !isSpace) {
      spans.push({ start: at, end: at });
      continue;
    }
    at = span.end;
    if (isSpace && !wantsSpace) continue;
    spans.push(span);
    if (written.startsWith('\\U') && /[\uD800-\uDBFF]/.test(wanted)) spans.push(span);
  }
  return spans;
}

function standsForSpace(written: string): boolean {
  const code = /^\\[xuU](.+)/.exec(written)?.[1];
  if (code) return /\s/.test(String.fromCodePoint(parseInt(code, 16)));
  return /^(?:\\?\s|\\[nrtvf_LP])$/.test(written);
}
