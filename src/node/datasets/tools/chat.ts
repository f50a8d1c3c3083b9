import { fold } from '../../../core/names';
import { fieldOf, itemsOf, textOf, type Value } from '../jsonValues';
import type { DerivedField, RowTool } from './rowTool';

// OpenAI's names come first, and then ShareGPT's.
const roleOf = (turn: Value | undefined) =>
  fold(textOf(fieldOf(turn, 'role') ?? fieldOf(turn, 'from')) ?? '');

function contentOf(turn: Value): Value {
  const content = fieldOf(turn, 'content') ?? fieldOf(turn, 'value');
  const parts = itemsOf(content).flatMap((part) => textOf(fieldOf(part, 'text')) ?? []);
  return { kind: 'string', text: textOf(content) ?? parts.join('\n') };
}

/** A conversation for fine-tuning: the last user turn is the text, and the reply that ends it is gold. */
export const chat: RowTool = {
  reading: 'conversations, as the last user turn and its reply',
  derive(row) {
    const source = ['messages', 'conversations'].find((key) => roleOf(itemsOf(fieldOf(row, key))[0]));
    if (source === undefined) return undefined;
    const turns = itemsOf(fieldOf(row, source));
    const question = turns.findLast((turn) => ['user', 'human'].includes(roleOf(turn)));
    if (!question) return undefined;
    const fields: DerivedField[] = [
      { name: 'text', otherName: `${source}.user`, value: contentOf(question), source, role: 'text' },
    ];
    if (!['assistant', 'gpt', 'model'].includes(roleOf(turns.at(-1)))) return fields;
    const value = contentOf(turns.at(-1)!);
    return [...fields, { name: 'label', otherName: `${source}.assistant`, value, source, role: 'gold' }];
  },
};
