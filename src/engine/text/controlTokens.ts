import { randomInt } from 'node:crypto';
import type { TokenizerDefinition } from './tokenizerFiles';

type Disguise = 'text' | 'control';

/**
 * Keeps users' text from being read as a control token. The tokenizer is given its control tokens under secret names,
 * so their real names are ordinary text to it.
 */
export class ControlTokens {
  private readonly names: string[];
  private readonly anyName: RegExp;
  private readonly secret = `\u{F0000}${randomInt(2 ** 47)}`;

  constructor(names: string[]) {
    this.names = names.toSorted((a, b) => b.length - a.length);
    const escaped = this.names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    this.anyName = new RegExp(escaped.join('|') || '(?!)', 'g');
  }

  renameIn(definition: TokenizerDefinition): TokenizerDefinition {
    const names = new Set(this.names);
    const rename = (value: unknown): unknown => {
      if (typeof value === 'string') return names.has(value) ? this.hide(value, 'control') : value;
      if (Array.isArray(value)) return value.map(rename);
      if (typeof value !== 'object' || value === null) return value;
      return Object.fromEntries(Object.entries(value).map(([key, inner]) => [rename(key), rename(inner)]));
    };
    const { added_tokens, post_processor, model } = definition;
    return {
      ...definition,
      added_tokens: rename(added_tokens) as typeof added_tokens,
      post_processor: rename(post_processor),
      // A unigram model looks for every piece of its vocabulary in the text, control tokens included.
      model: Array.isArray(model.vocab) ? { ...model, vocab: rename(model.vocab) } : model,
    };
  }

  /** Swaps each control token's name for a secret one: the tokenizer's own, or one that only `reveal` knows. */
  hide(text: string, as: Disguise): string {
    return text.replace(this.anyName, (name) => `${this.secret}${as}${this.names.indexOf(name)}\u{F0001}`);
  }

  /** Cuts a text after the first letter of each name that is spelled out in it, so that no part spells one. */
  cutInsideNames(text: string): string[] {
    const cuts = [0];
    this.anyName.lastIndex = 0;
    for (let found; (found = this.anyName.exec(text));) {
      this.anyName.lastIndex = found.index + [...found[0]][0]!.length;
      cuts.push(this.anyName.lastIndex);
    }
    return cuts.map((cut, i) => text.slice(cut, cuts[i + 1]));
  }

  /** Cuts a text whose control tokens are hidden, before each of the named ones. */
  cutBefore(text: string, names: string[]): string[] {
    const indices = names.map((name) => this.names.indexOf(name));
    return text.split(new RegExp(`(?=${this.secret}control(?:${indices.join('|')})\u{F0001})`, 'u'));
  }

  /** Makes the named control tokens ordinary text again, except after a space, another kind of control token, or nothing. */
  revealInsideWords(text: string, names: string[]): string {
    if (names.length === 0) return text;
    const named = `${this.secret}control(?:${names.map((name) => this.names.indexOf(name)).join('|')})\u{F0001}`;
    const insideWord = new RegExp(`(?<=[^ ▁\u{F0001}]|${named})${named}`, 'gu');
    return text.replace(insideWord, (hidden) => this.reveal(hidden, 'control'));
  }

  reveal(text: string, as: Disguise): string {
    const disguised = new RegExp(`${this.secret}${as}(\\d+)\u{F0001}`, 'gu');
    return text.replace(disguised, (_, index: string) => this.names[Number(index)]!);
  }
}
