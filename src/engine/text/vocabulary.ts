import type { ChatMessage } from './chatFormat';
import type { ControlTokens } from './controlTokens';
import type { OverflowFinder } from './longTexts';

/** A chat model's tokens and template, whichever library reads them. */
export interface Vocabulary {
  template: string;
  render(messages: readonly ChatMessage[], variables: { add_generation_prompt: boolean }): string;
  controls: ControlTokens;
  /** Control tokens that leave the text before them alone, so that a prompt can be cut there and encoded in pieces. */
  boundaries: string[];
  /** Control tokens that the normalizer gives a space in front, so that Python finds them only where a word begins. */
  wordStarts: string[];
  /** Every token that the checkpoint names as ending a reply. */
  endTokens: ReadonlySet<number>;
  /** Only a name that `controls` has hidden as a control token becomes one. */
  encode(text: string): number[];
  decode(tokens: number[]): string;
  overflowOf: OverflowFinder;
}

/** Some control tokens, such as <think>, are not marked special. The template's use of them gives them away. */
export function isTagOf(template: string, token: string): boolean {
  return /^(<.+>|\[.+\])$/.test(token) && template.includes(token);
}
