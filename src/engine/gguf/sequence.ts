import type { ControlledEvaluateInputItem, LlamaContextSequence, LlamaModel, Token } from 'node-llama-cpp';
import { distributionsIn } from '../runtime/tensors';
import { sharedLength } from '../text/sharedLength';

// A context's memory is taken at once, so it starts small and doubles as prompts need.
const smallestContext = 2048;
const chunkSize = 256;

/**
 * llama.cpp uses longrope's long frequencies in any context of over `longAfter` tokens, however short the sequence. So a
 * short row must not be given the context that a long one needed.
 */
export function contextSizeFor(
  tokens: number,
  { current = 0, trained, longAfter = Infinity }: { current?: number; trained: number; longAfter?: number },
): number {
  const most = tokens < longAfter ? longAfter : Infinity;
  if (tokens < current && current <= most) return current;
  const doubled = Math.max(smallestContext, 2 ** Math.ceil(Math.log2(tokens + 1)));
  return Math.max(tokens + 1, Math.min(doubled, trained, most));
}

/** One run of tokens in llama.cpp. It keeps the beginning that the next one shares. */
export class Sequence {
  /** Every token computed since loading. */
  computedTokens = 0;
  private sequence: LlamaContextSequence | undefined;

  constructor(
    private readonly model: LlamaModel,
    readonly vocabulary: number,
    private readonly flashAttention: boolean | undefined,
  ) {}

  /** Without room to spare, llama.cpp would silently drop the first tokens. Says whether it had to begin again, empty. */
  async reserve(tokens: number): Promise<boolean> {
    const { trainContextSize, fileInfo } = this.model;
    const hasLongRope = fileInfo.fullTensorInfo?.some(({ name }) => name.includes('rope_factors_long'));
    const longAfter = hasLongRope
      ? fileInfo.architectureMetadata.rope?.scaling?.original_context_length
      : undefined;
    const contextSize = contextSizeFor(tokens, {
      current: this.sequence?.contextSize,
      trained: trainContextSize,
      longAfter,
    });
    if (contextSize === this.sequence?.contextSize) return false;
    await this.sequence?.context.dispose();
    this.sequence = undefined;
    const context = await this.model.createContext({
      contextSize,
      flashAttention: this.flashAttention,
      threads: this.model.llama.cpuMathCores,
    });
    this.sequence = context.getSequence();
    return true;
  }

  /** Makes these its only tokens, and yields the share done after each chunk. */
  async *become(tokens: readonly number[]): AsyncGenerator<number> {
    const sequence = this.sequence!;
    const kept = sharedLength(sequence.contextTokens, tokens);
    await sequence.eraseContextTokenRanges([{ start: kept, end: sequence.nextTokenIndex }]);
    for (let done = kept; done < tokens.length;) {
      const chunk = tokens.slice(done, (done += chunkSize));
      await sequence.evaluateWithoutGeneratingNewTokens(chunk as Token[]);
      this.computedTokens += chunk.length;
      yield Math.min(1, (done - kept) / (tokens.length - kept));
    }
  }

  /** Computes all but the last chunk of `tokens`. At most `mostKept` of them are taken as they are. */
  async *approach(tokens: readonly number[], mostKept: number): AsyncGenerator<number> {
    const kept = Math.min(sharedLength(this.sequence!.contextTokens, tokens), tokens.length - 1, mostKept);
    yield* this.become(tokens.slice(0, kept));
    yield* this.become(tokens.slice(0, Math.max(kept, tokens.length - chunkSize)));
  }

  /** Computes the rest, and gives the next token's log-probabilities: all, or those that are `wanted`. */
  async finish(tokens: readonly number[], wanted: readonly number[] | undefined): Promise<Float32Array> {
    const sequence = this.sequence!;
    // The total is relative to the highest logit. That is the selected token's, and the library's `includeMax` leaves it out.
    const logits = wanted ? { filter: { tokens: wanted as Token[], includeSelected: true } } : true;
    const input: ControlledEvaluateInputItem[] = tokens.slice(sequence.nextTokenIndex, -1) as Token[];
    input.push([tokens.at(-1) as Token, { generateNext: { logits, totalLogitWeight: true } }]);
    const { next } = (await sequence.controlledEvaluate(input))[input.length - 1]!;
    this.computedTokens += input.length;

    let top = -Infinity;
    for (const logit of next.logits!.values()) top = Math.max(top, logit);
    const total = top + Math.log(next.totalLogitWeight!);
    const distribution = new Float32Array(this.vocabulary).fill(-Infinity - total);
    for (const [token, logit] of next.logits!) distribution[token] = logit - total;
    return distributionsIn(distribution, this.vocabulary, 1)[0]!;
  }
}
