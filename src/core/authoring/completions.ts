import { scalarText } from '../settings/yamlText';
import type { Splice } from '../source';
import { fieldText, isName, variableText } from '../template/writing';
import type { Cursor } from './cursor';
import { settingAt, type Draft } from './draft';
import type { Facts } from './facts';
import { wordsAt, type Word } from './vocabulary';

export interface Completion extends Word {
  edit: Splice;
  /** A key, after which its value is to be chosen. */
  opensValue: boolean;
}

/** All but paths and models, which the machine knows and the file does not. */
export function completionsAt(draft: Draft, cursor: Cursor, facts: Facts): Completion[] {
  const words = wordsAt(draft, cursor, facts).filter(({ isRefused }) => !isRefused);
  const { start, end } = cursor;
  if (!('path' in cursor)) {
    return words.map((word) => {
      const { name } = word;
      const odd =
        cursor.in === 'field'
          ? { start: start - 1, end, text: fieldText(name) }
          : { start, end, text: variableText(name) };
      return {
        ...word,
        opensValue: false,
        edit: cursor.isQuoted || isName(name) ? { start, end, text: name } : odd,
      };
    });
  }
  const setting = settingAt(draft, cursor.path)?.join('.');
  if (setting === 'labels' && cursor.in === 'value' && !cursor.isItem && facts.gold.length) {
    const text = `[${facts.gold.map(scalarText).join(', ')}]`;
    return [
      {
        name: text,
        kind: 'label',
        meaning: "The gold column's values.",
        opensValue: false,
        edit: { start, end, text },
      },
    ];
  }
  const opensValue = cursor.in === 'key' && cursor.lacksColon;
  return words
    .filter(({ name }) => !cursor.siblings.includes(name))
    .map((word) => ({
      ...word,
      opensValue,
      edit: { start, end, text: scalarText(word.name) + (opensValue ? ': ' : '') },
    }));
}
