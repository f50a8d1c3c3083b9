import type { Piece } from './render';
import type { Role } from './syntax';

export type { Role };

export interface Message {
  role: Role;
  content: string;
}

// Tested on a trimmed line. Attributes, as in user[name="Ana"]:, are allowed, and are not sent to the model.
const roleLine = /^(?:#\s*)?(system|developer|user|assistant)(?:\[[^\]]*\])?\s*:$/i;

/** The role that a line starts, if the template wrote all of it. */
export function roleIn(line: string): Role | undefined {
  return roleLine.exec(line.trim())?.[1]?.toLowerCase() as Role | undefined;
}

/** A message, as the pieces that it is made of. */
export interface Turn {
  role: Role;
  pieces: Piece[];
}

export function toTurns(pieces: Piece[]): Turn[] {
  if (!pieces[0]?.starts) return splitAtRoleLines(pieces);
  const turns: Turn[] = [];
  for (const piece of pieces)
    if (piece.starts) turns.push({ role: piece.starts, pieces: [] });
    else turns.at(-1)!.pieces.push(piece);
  return turns;
}

/** Nothing from the dataset can be part of a role line, or of the line breaks around it. */
function splitAtRoleLines(pieces: Piece[]): Turn[] {
  const lines: Piece[][] = [[]];
  for (const piece of pieces) {
    const [first, ...rest] = piece.origin === 'value' ? [piece.text] : piece.text.split('\n');
    lines.at(-1)!.push({ ...piece, text: first! });
    for (const text of rest) lines.push([{ ...piece, text }]);
  }

  const turns: Turn[] = [{ role: 'system', pieces: [] }];
  for (const line of lines) {
    const role = mayStartTurn(line) ? roleIn(joined(line)) : undefined;
    if (role) turns.push({ role, pieces: [] });
    else
      for (const piece of [{ ...line[0], text: '\n', origin: 'template' as const }, ...line])
        turns.at(-1)!.pieces.push(piece);
  }
  return turns
    .map(({ role, pieces: own }) => ({ role, pieces: trimLineBreaks(own) }))
    .filter((turn, i) => i > 0 || joined(turn.pieces).trim() !== '');
}

/** The prompt's own values may name the role, as in `{{ item.role }}:`. The template's text must have the colon. */
function mayStartTurn(line: Piece[]): boolean {
  return (
    line.every(({ origin, isOwn }) => origin === 'template' || isOwn) &&
    line.findLast(({ text }) => text.trim() !== '')?.origin === 'template'
  );
}

export function messageOfTurn({ role, pieces }: Turn): Message {
  return { role, content: joined(pieces) };
}

function joined(pieces: Piece[]): string {
  return pieces.map(({ text }) => text).join('');
}

function trimLineBreaks(pieces: Piece[]): Piece[] {
  const hasText = ({ text }: Piece) => /[^\n]/.test(text);
  const kept = pieces.slice(Math.max(0, pieces.findIndex(hasText)), pieces.findLastIndex(hasText) + 1);
  const [first, last] = [kept[0], kept.at(-1)];
  if (!first || !last) return [];
  first.text = first.text.slice(first.text.search(/[^\n]/));
  let end = last.text.length;
  while (last.text[end - 1] === '\n') end--;
  last.text = last.text.slice(0, end);
  return kept;
}
