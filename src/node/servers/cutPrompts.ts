import { sum } from 'd3-array';
import { count } from '../../core/format';
import type { Message } from '../../core/template/messages';

/** How many tokens the server says that it read of these messages. Undefined if it gave no reply or no count. */
export type TokenCounter = (messages: Message[]) => Promise<number | undefined>;

// An upper bound on what a chat template adds to a message.
const tokensAroundMessage = 16;
// One token in any tokenizer, with as many bytes as a token of English has.
const paddingWord = ' the';
const leastPadding = 8;

const sizeOf = (messages: Message[]) => sum(messages, ({ content }) => Buffer.byteLength(content));

/** Whether the prompt could be too long for any context in use. No token is shorter than a byte. */
export function mayOverflow(messages: Message[]): boolean {
  return sizeOf(messages) + tokensAroundMessage * messages.length > 256;
}

/**
 * For a server that does not say that it is Ollama, such as a gateway in front of it. No context in use is under
 * 256 tokens, so a prompt that was cut has a count near that or above, or has lost over half its text.
 */
function mayBeCut(tokens: number, size: number): boolean {
  // No token is shorter than a byte, and English has about four bytes to a token.
  return size >= tokens && (tokens >= 250 || (tokens >= 64 && size > 8 * tokens));
}

/**
 * Finds the prompts that a server shortened without an error. Ollama drops the earliest messages, other than system
 * ones, until the rest fit its context. If the last message is too long by itself, it cuts tokens.
 *
 * A text's length does not say how many tokens it has, so a doubt is settled by asking again with padding in the
 * message that would be the first to go. If the server's count stays the same, it did not read all of that message.
 */
export class CutPromptDetector {
  /** The context is known to hold this many tokens. */
  private highestCount = 0;
  /** In bytes. Some servers cut to well under their context, so a longer prompt is checked whatever its count. */
  private largestWholeSize = 0;
  private mostPadding = 2048;
  private readonly countsWhenCut = new Set<number>();
  /** The server's counts do not follow the prompt, or it refuses what is too long. */
  private isPointless = false;
  /** Checks take turns, since what one shows usually spares the next its request. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly server: { readonly isOllama: boolean }) {}

  /** Why the reply to `messages` cannot be used, or undefined if it can. `tokens` is the server's count of them. */
  failureOf(messages: Message[], tokens: number, counter: TokenCounter): Promise<string | undefined> {
    const check = this.turn.then(async () => {
      const verdict = await this.verdictOn(messages, tokens, counter);
      this.highestCount = Math.max(this.highestCount, tokens);
      if (verdict === 'whole') return undefined;
      if (verdict === 'unknown')
        return 'The server may have cut this prompt to fit its context, and failed on the request that checks that. Try again.';
      this.countsWhenCut.add(tokens);
      return `The server cut this prompt to fit its context, and read only ${count(tokens, 'token')} of it. Raise the context length (for Ollama, OLLAMA_CONTEXT_LENGTH or the model's num_ctx), or shorten the prompt.`;
    });
    this.turn = check.catch(() => undefined);
    return check;
  }

  private get isKnownToCut(): boolean {
    return this.server.isOllama || this.countsWhenCut.size > 0;
  }

  private async verdictOn(messages: Message[], tokens: number, counter: TokenCounter) {
    const size = sizeOf(messages);
    if (this.isPointless || tokens <= 0 || !(this.isKnownToCut || mayBeCut(tokens, size))) return 'whole';

    // A message is dropped only if it would not have fitted beside those that were read.
    const droppable = messages.slice(0, -1).filter(({ role }) => role !== 'system');
    const room = Math.max(0, ...droppable.map((message) => sizeOf([message]) + tokensAroundMessage));
    if (this.countsWhenCut.has(tokens)) {
      if (room === 0 && tokens >= this.highestCount) return 'cut';
    } else if (tokens + room < this.highestCount && size <= this.largestWholeSize) return 'whole';
    return this.verdictByPadding(messages, tokens, Math.min(this.mostPadding, tokens + room + 64), counter);
  }

  private async verdictByPadding(messages: Message[], tokens: number, words: number, counter: TokenCounter) {
    const padded = withPadding(messages, words);
    const paddedTokens = await counter(padded);
    if (paddedTokens === undefined) return this.verdictWithoutCount();
    if (paddedTokens !== tokens) {
      const hasFitted = paddedTokens >= tokens + 0.9 * words;
      const wholeSize = sizeOf(hasFitted ? padded : messages);
      this.largestWholeSize = Math.max(this.largestWholeSize, wholeSize);
      this.highestCount = Math.max(this.highestCount, paddedTokens);
      if (!hasFitted) this.mostPadding = Math.max(leastPadding, Math.floor(words / 2));
      return 'whole';
    }
    if (this.countsWhenCut.size > 0) return 'cut';

    // Before the first row fails, rule out a server that gives one count for everything.
    const greetingTokens = await counter([{ role: 'user', content: 'Hello' }]);
    if (greetingTokens === undefined) return 'unknown';
    this.isPointless = greetingTokens >= tokens;
    // One that counts only the tokens that it had not cached can give the same count by chance.
    return this.isPointless || ((await counter(withPadding(messages, 2 * words + 1))) ?? tokens) !== tokens
      ? 'whole'
      : 'cut';
  }

  private verdictWithoutCount() {
    this.isPointless = !this.isKnownToCut;
    return this.isPointless ? 'whole' : 'unknown';
  }
}

function withPadding(messages: Message[], words: number): Message[] {
  // With only system messages, this is -1, which is the last.
  const first = messages.findIndex(({ role }) => role !== 'system');
  const message = messages.at(first)!;
  return messages.with(first, { ...message, content: message.content + paddingWord.repeat(words) });
}
