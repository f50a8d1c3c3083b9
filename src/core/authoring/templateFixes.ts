import type { Diagnostic } from '../diagnostics';
import { quote } from '../names';
import { spanOf, spliced } from '../source';
import { fieldText, variableText } from '../template/writing';
import type { Draft } from './draft';
import { withExampleTurns } from './exampleTurns';
import { goldFixes } from './goldFixes';
import { withLateTextFirst } from './lateText';
import { mostChoices, offer, type Fix } from './offer';
import { askingEnd, isInBlock, turnsIn } from './outline';

/** The fixes that rewrite a template. */
export function templateFixes(draft: Draft, { detail, place }: Diagnostic): Fix[] {
  const { text, file } = draft.source;
  if (draft.isStudy || place?.file !== file) return [];
  const span = spanOf(draft.source, place);
  const replaced = (by: string) => spliced(text, { ...span, text: by });
  switch (detail?.code) {
    case 'goldInTemplate':
      return goldFixes(draft, span, detail.columns);
    case 'rowAmongExamples':
      return offer(`Change to ${detail.meant}`, replaced(detail.meant), true);
    case 'strayBrace':
      return offer('Remove it', replaced(''), true);
    case 'inlineRole':
      return [
        ...offer(
          'Move the text to the next line',
          text.slice(0, span.end) + text.slice(span.end).replace(/^[ \t]*/, '\n'),
        ),
        ...offer('Keep it as text', replaced(`{{ ${JSON.stringify(text.slice(span.start, span.end))} }}`)),
      ];
    case 'readsNothing':
      return detail.columns.slice(0, mostChoices).flatMap((column) => {
        const lines = detail.hasRows
          ? `{% for item in rows %}\n{{ loop.index }}. {{ item${fieldText(column)} }}\n{% endfor %}`
          : `{{ ${variableText(column)} }}`;
        return offer(`Show the model the column ${quote(column)}`, withLastAsked(draft, lines));
      });
    case 'unusedExamples':
      return offer('Show the examples as earlier turns', withExampleTurns(draft, detail.rowNames));
    case 'lateText':
      return offer('Move it before the row', withLateTextFirst(draft, detail.rowNames));
    default:
      return [];
  }
}

/** With these lines at the end of the last user turn, or in one of their own. */
function withLastAsked(draft: Draft, lines: string): string {
  const { text } = draft.source;
  const end = askingEnd(draft);
  const last = turnsIn(draft).findLast(({ start }) => start < end);
  const isOpen = last?.role === 'user' && !isInBlock(draft, last.start);
  const before = text.slice(0, end).replace(/(?<=[^\n])$/, '\n');
  return `${before}${isOpen ? '' : 'user:\n'}${lines}\n${text.slice(end)}`;
}
