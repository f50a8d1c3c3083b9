import type { EncodedText, TextTokenizer } from '../text/textTokenizer';
import { farTooLong, tooLong, type Result, type Scores, type Update } from './updates';

export interface ClassifyRequest {
  /** For each row, one text or a pair. */
  texts: string[][];
}

export interface ClassifierBackend {
  contextLength: number;
  /** How many tokens one call should take, padding included. */
  packSize: number;
  /** Log-probabilities of the classes, for each text. */
  classify(texts: EncodedText[]): Promise<Float32Array[]>;
}

/** A loaded fine-tuned classifier. */
export class Classifier {
  constructor(
    readonly tokenizer: TextTokenizer,
    private readonly backend: ClassifierBackend,
  ) {}

  async *classify({ texts }: ClassifyRequest): AsyncGenerator<Update<Scores>> {
    const { contextLength, packSize } = this.backend;
    let pack: (EncodedText & { index: number })[] = [];
    const flush = async (): Promise<Update<Scores>> => {
      const distributions = await this.backend.classify(pack);
      const results = pack.map(({ index }, i): Result<Scores> => ({ index, value: [...distributions[i]!] }));
      pack = [];
      return { results };
    };

    for (const [index, parts] of texts.entries()) {
      if (this.tokenizer.overflowOf(parts, contextLength) !== undefined) {
        yield { results: [farTooLong(index, contextLength)] };
        continue;
      }
      const text = this.tokenizer.encode(parts);
      if (text.ids.length > contextLength) {
        yield { results: [tooLong(index, text.ids.length, contextLength)] };
        continue;
      }
      const longest = Math.max(text.ids.length, ...pack.map(({ ids }) => ids.length));
      if (pack.length && (pack.length + 1) * longest > packSize) yield await flush();
      pack.push({ ...text, index });
    }
    if (pack.length) yield await flush();
  }
}
