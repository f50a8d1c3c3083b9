import { groupBy } from '../counting';
import { warning, type Diagnostic } from '../diagnostics';
import { quote } from '../names';
import { placeOf, type Source, type Span } from '../source';
import { roleIn, type Role } from '../template/messages';
import { textsIn } from '../template/reads';
import type { TemplateNode } from '../template/syntax';

// Text that was probably meant as a template's mark, and would be sent to the model as it is.

const mostReported = 20;

interface RoleWord extends Span {
  role: Role;
  /** Text follows it on its line, so it starts no message. */
  isInline: boolean;
  isCapitalized: boolean;
  /** It heads a column of the same name, as in "system: {{ system }}". */
  isHeading: boolean;
  /** An example's `expected` follows it. */
  showsAnswer: boolean;
}

/**
 * Lines such as "system: Be brief". A quoted conversation has such lines on purpose, and is let be. `sure` ones stop a run.
 * The `doubtful` ones may be headings, such as "System: Windows 11".
 */
export function inlineRolesIn(
  source: Source,
  template: TemplateNode[],
): Record<'sure' | 'doubtful', Diagnostic[]> {
  const words = roleWordsIn(source, template);
  const lines = words.filter(({ isInline }) => !isInline);
  const hasUserTurn = lines.some(({ role }) => role === 'user');
  const usesCapitals = lines.some(({ isCapitalized }) => isCapitalized);
  const isLikeRoleLine = ({ isCapitalized }: RoleWord) => usesCapitals || !isCapitalized;
  const first = template.find((node) => (node.kind === 'text' ? node.text.trim() : node.kind !== 'set'));
  const opening = first?.kind === 'text' ? first.end - first.text.trimStart().length : -1;

  let turn = 0;
  const turns = groupBy(words, ({ isInline }) => String(isInline ? turn : ++turn));
  const meant = [...turns.values()].flatMap((all) => {
    const [own, inline] = [all.find(({ isInline }) => !isInline), all.filter(({ isInline }) => isInline)];
    if (inline[0]?.start === opening) return inline;
    const isConversation = ['user', 'assistant'].every((role) => inline.some((word) => word.role === role));
    // A quoted one begins with the user, and has no examples' answers.
    const isQuoted = inline[0]?.role !== 'assistant' && !inline.some(({ showsAnswer }) => showsAnswer);
    if (isConversation) return hasUserTurn && isQuoted ? [] : inline.filter(isLikeRoleLine);
    return inline.filter(
      (word) =>
        word.role !== own?.role &&
        !(word.isHeading && own?.role === 'user') &&
        (isLikeRoleLine(word) || (word.role === 'user' && !hasUserTurn)),
    );
  });
  const opensWithSystem = meant[0]?.start === opening && meant[0].role === 'system';
  const isSure = ({ isCapitalized, role }: RoleWord) =>
    !isCapitalized || opensWithSystem || (role === 'user' && lines.length > 0 && !hasUserTurn);
  const report = (word: RoleWord) => {
    const written = source.text.slice(word.start, word.end);
    return warning(
      placeOf(source, word),
      `${quote(written)} starts a message only when it is alone on its line. Move the text after it to the next line, or if it is meant as text, write {{ ${quote(written)} }}.`,
      { code: 'inlineRole' },
    );
  };
  const reported = meant.slice(0, mostReported);
  return {
    sure: reported.filter(isSure).map(report),
    doubtful: reported.filter((word) => !isSure(word)).map(report),
  };
}

function roleWordsIn(source: Source, template: TemplateNode[]): RoleWord[] {
  return textsIn(template).flatMap(({ text, start: offset }) =>
    [...text.matchAll(/^([ \t]*)([^:\n]{1,200}:)/gm)].flatMap(({ index, 1: indent, 2: word }) => {
      const [role, lineStart] = [roleIn(word!), offset + index];
      if (!role || (lineStart > 0 && source.text[lineStart - 1] !== '\n')) return [];
      const start = lineStart + indent!.length;
      const end = start + word!.length;
      const lineEnd = source.text.indexOf('\n', end);
      const rest = source.text.slice(end, lineEnd < 0 ? undefined : lineEnd);
      const isInline = rest.replace(/\{[#%].*?(?:[#%]\}|$)/g, '').trim() !== '';
      const isHeading = /^\s*\{\{\s*(?:\w+\.)?(\w+)/.exec(rest)?.[1]?.toLowerCase() === role;
      return {
        role,
        start,
        end,
        isInline,
        isHeading,
        showsAnswer: /\.expected\b/.test(rest),
        isCapitalized: !/^[#\s]*[a-z]/.test(word!),
      };
    }),
  );
}

/** What is left of a closing mark that was typed twice. A brace that closes one in the text is sound. */
export function strayBracesIn(source: Source, template: TemplateNode[]): Diagnostic[] {
  const strays: Span[] = [];
  let open = 0;
  for (const { text, start } of textsIn(template)) {
    const followsTag = /(?<!raw ?-?)[}%#]\}$/.test(source.text.slice(Math.max(0, start - 7), start));
    const stray = followsTag && open === 0 ? /^ ?[%#]?\}+/.exec(text)?.[0] : undefined;
    if (stray) strays.push({ start, end: start + stray.length });
    for (const [brace] of text.matchAll(/[{}]/g)) open = Math.max(0, open + (brace === '{' ? 1 : -1));
  }
  return strays.slice(0, mostReported).map((span) => {
    const written = quote(source.text.slice(span.start, span.end).trim());
    const message = `This ${written} closes nothing, and is sent to the model. Remove it.`;
    return warning(placeOf(source, span), message, { code: 'strayBrace' });
  });
}
