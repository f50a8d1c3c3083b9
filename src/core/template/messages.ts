import type { Piece } from './render';

export type Role = 'system' | 'developer' | 'user' | 'assistant';

export interface Message {
  role: Role;
  content: string;
}

// Tested on a trimmed line. Attributes, as in user[name="Ana"]:, are allowed, and are not sent to the model.
const roleLine = /^(?:#\s*)?(system|developer|user|assistant)(?:\[[^\]]*\])?\s*:$/i;

/** Splits at role lines. A line is one only if the template wrote all of it, and the line breaks around it. */
export function toMessages(pieces: Piece[]): Message[] {
  const lines = [{ text: '', hasValue: false }];
  for (const { text, origin } of pieces) {
    const [first, ...rest] = origin === 'value' ? [text] : text.split('\n');
    const current = lines.at(-1)!;
    current.text += first!;
    current.hasValue ||= origin === 'value';
    for (const line of rest) lines.push({ text: line, hasValue: false });
  }

  const turns = [{ role: 'system' as Role, lines: [] as string[] }];
  for (const { text, hasValue } of lines) {
    const role = hasValue ? undefined : roleLine.exec(text.trim())?.[1];
    if (role) turns.push({ role: role.toLowerCase() as Role, lines: [] });
    else turns.at(-1)!.lines.push(text);
  }
  return turns
    .map(({ role, lines: content }) => ({ role, content: trimLineBreaks(content.join('\n')) }))
    .filter(({ content }, i) => i > 0 || content.trim() !== '');
}

function trimLineBreaks(text: string): string {
  let [start, end] = [0, text.length];
  while (text[start] === '\n') start++;
  while (end > start && text[end - 1] === '\n') end--;
  return text.slice(start, end);
}
