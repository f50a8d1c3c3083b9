import type { Slip } from '../diagnostics';
import { quote } from '../names';
import { parsePrompt } from '../prompt/prompty';
import { spanOf, spliced, type Span } from '../source';
import { namePattern, variableText } from '../template/writing';
import type { Draft } from './draft';
import type { Fix } from './fixes';
import { tagsIn, turnsIn } from './outline';

/** Of columns or labels, in a menu of fixes. */
export const mostChoices = 8;

/** The fixes that rewrite a template. `span` is the slip's, if it lies in the template. */
export function templateFixes(draft: Draft, slip: Slip, span: Span | undefined): Fix[] {
  const { text } = draft.source;
  if (draft.isStudy) return [];
  switch (slip.kind) {
    case 'goldInTemplate': {
      const tag =
        span &&
        tagsIn(draft).find(({ start, end, mark }) => mark === '{' && start <= span.start && span.end <= end);
      return tag ? [{ title: 'Remove it', text: spliced(text, { ...tag, text: '' }) }] : [];
    }
    case 'readsNothing': {
      const opening = turnsIn(draft).at(-1)?.role === 'user' ? '' : 'user:\n';
      return slip.columns.slice(0, mostChoices).map((column) => ({
        title: `Show the model the column ${quote(column)}`,
        text: `${text.trimEnd()}\n${opening}{{ ${variableText(column)} }}\n`,
      }));
    }
    case 'unusedExamples':
      return withExampleTurns(draft);
    case 'lateText':
      return withRowLast(draft, spanOf(draft.source, slip.row));
    default:
      return [];
  }
}

/** Each example is asked in the words that the row is. */
function withExampleTurns(draft: Draft): Fix[] {
  const { text } = draft.source;
  const last = turnsIn(draft).findLast(({ role }) => role === 'user');
  if (!last || tagsIn(draft).some(({ start, mark }) => mark === '%' && start > last.start)) return [];
  const { inputs } = parsePrompt(draft.source.file, text).prompt;
  const asked = text
    .slice(last.start, last.end)
    .trimEnd()
    .replace(new RegExp(`(?<=\\{\\{-?\\s*)${namePattern.source}`, 'gu'), (name) =>
      name === 'row'
        ? 'example'
        : name === 'labels' || inputs.get(name)?.default !== undefined
          ? name
          : `example.${name}`,
    );
  const turns = `{% for example in examples %}\n${asked}\nassistant:\n{{ example.expected }}\n{% endfor %}\n`;
  return [
    {
      title: 'Show the examples as earlier turns',
      text: spliced(text, { start: last.start, end: last.start, text: turns }),
    },
  ];
}

/** Only for plain lines at the end of the row's own turn, which mean the same when they come first. */
function withRowLast(draft: Draft, row: Span): Fix[] {
  const { text } = draft.source;
  const turn = turnsIn(draft).at(-1);
  const tags = tagsIn(draft).filter(({ start }) => start >= (turn?.start ?? draft.bodyStart));
  if ((turn && turn.start > row.start) || tags.some(({ mark }) => mark === '%')) return [];
  const lastOfRow = tags.findLast(
    ({ start, end }) => !/^\{(#|\{-?\s*labels\b)/.test(text.slice(start, end)),
  )!;
  const start = text.lastIndexOf('\n', row.start) + 1;
  const end = text.indexOf('\n', lastOfRow.end);
  const fixed = end < 0 ? '' : text.slice(end).trim();
  return fixed
    ? [
        {
          title: 'Move it before the row',
          text: `${text.slice(0, start)}${fixed}\n${text.slice(start, end)}\n`,
        },
      ]
    : [];
}
