import { PreTrainedTokenizer } from '@huggingface/transformers';
import { ControlTokens } from './controlTokens';
import { overflowFinder, type OverflowFinder } from './longTexts';
import { readTokenizerDefinition } from './tokenizerDefinition';
import { readTokenizerConfig } from './tokenizerFiles';

export interface EncodedText {
  ids: number[];
  /** Which text of a pair each token belongs to. */
  types: number[];
}

/** Turns a text, or a pair, into a classifier's input. A text that names a control token stays text. */
export class TextTokenizer {
  private readonly tokenizer: PreTrainedTokenizer;
  private readonly overflowOfText: OverflowFinder;

  constructor(folder: string) {
    const config = readTokenizerConfig(folder);
    const definition = readTokenizerDefinition(folder, config);
    const controls = new ControlTokens(
      definition.added_tokens.filter(({ special }) => special).map(({ content }) => content),
    );
    this.tokenizer = new PreTrainedTokenizer(controls.renameIn(definition), config);
    this.overflowOfText = overflowFinder(
      definition,
      (text) => this.tokenizer.encode(text, { add_special_tokens: false }).length,
    );
  }

  /** For an input that is too long to be worth encoding, a number of tokens over `room` that it has at least. */
  overflowOf(texts: string[], room: number): number | undefined {
    return texts
      .slice(0, 2)
      .reduce<number | undefined>((found, text) => found ?? this.overflowOfText(text, room), undefined);
  }

  encode([text, second]: string[]): EncodedText {
    const options = { text_pair: second, return_tensor: false, return_token_type_ids: true } as const;
    const { input_ids: ids, token_type_ids: types } = this.tokenizer(text!, options);
    return { ids, types: types ?? ids.map(() => 0) };
  }
}
