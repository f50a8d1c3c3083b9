import { draftOf } from '../authoring/draft';
import { isInBlock, lineAround, turnsIn } from '../authoring/outline';
import { ownSettingsPath, parsePrompt } from '../prompt/prompty';
import { withFrontMatter, withSettingAt } from '../prompt/settingEdit';
import { applyOverrides } from '../settings/overrides';
import { find, treeOf, type Tree } from '../settings/tree';
import { spliced, type Span } from '../source';

// Edits of a prompt's text, which keep its comments and its layout.

/** By dotted keys. Undefined removes a setting. */
export function withOwnSettings(
  file: string,
  text: string,
  settings: Record<string, Tree | string | number | boolean | undefined>,
): string {
  return withFrontMatter(file, text, (given) =>
    Object.entries(settings).reduce(
      (yaml, [key, value]) =>
        withSettingAt(
          yaml,
          [...ownSettingsPath, ...key.split('.')],
          typeof value === 'object' || value === undefined ? value : treeOf(value),
        ),
      given,
    ),
  );
}

/** A setting as the prompt has it, with shorthands written out. */
export function writtenSetting(file: string, text: string, ...path: (string | number)[]): Tree | undefined {
  return find(applyOverrides(parsePrompt(file, text).prompt.settings, []), path);
}

/** With these lines at the end of the instructions, and before anything that differs from row to row. */
export function withInstructions(file: string, given: string, lines: string): string {
  const draft = draftOf(file, given);
  const { text } = draft.source;
  const [first, second] = turnsIn(draft);
  const inserted = (at: number, added: string) => spliced(text, { start: at, end: at, text: added });
  if (first && !isInBlock(draft, first.start) && (first.role === 'system' || first.role === 'developer'))
    return inserted(
      second && !isInBlock(draft, first.end) ? first.end : lineAround(text, first.start).end,
      `\n${lines}`,
    );
  // Text before the first role is the system message.
  const hasPreamble = !first || /^[^{\s]/m.test(text.slice(draft.bodyStart, first.start));
  return inserted(draft.bodyStart, `${hasPreamble ? '' : 'system:\n'}${lines}\n`);
}

/** The system message, if it is plain text that a new one can replace. */
export function plainInstructions(file: string, given: string): (Span & { text: string }) | undefined {
  const draft = draftOf(file, given);
  const { text } = draft.source;
  const [first, second] = turnsIn(draft);
  if (first?.role !== 'system' || !second) return undefined;
  const start = lineAround(text, first.start).end + 1;
  const lines = text.slice(start, first.end).split('\n');
  const tagged = lines.findIndex((line) => /\{[{%#]/.test(line));
  // A line that leads into a tag, as "Reply with one of:" does, belongs to it.
  const own = tagged < 0 ? lines : lines.slice(0, tagged - Number(/:\s*$/.test(lines[tagged - 1] ?? '')));
  const written = own.join('\n');
  return written.trim() ? { start, end: start + written.length, text: written } : undefined;
}
