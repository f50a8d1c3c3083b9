import { ChatFormat, type ChatMessage } from './chatFormat';
import { pinnedDateVariables } from './chatTemplate';
import { isLongText, type OverflowFinder } from './longTexts';
import { sharedLength } from './sharedLength';
import { openingTagAtEnd } from './thinkingTags';
import type { Vocabulary } from './vocabulary';

export interface ReplyPrompt {
  prompt: number[];
  /** The tag with which the prompt has opened the model's thinking, or nothing. The reply's text begins with it. */
  opening: string;
}

interface AnswerPrompt {
  prompt: number[];
  /** Each answer's tokens, as they follow this prompt. */
  answers: number[][];
}

/** Turns messages into token ids, where only the chat template can write a control token. */
export class ChatTokenizer {
  /** Every token that the checkpoint names as ending a reply. */
  readonly endTokens: ReadonlySet<number>;
  readonly overflowOfText: OverflowFinder;
  private readonly format: ChatFormat;
  /** The last prompt's pieces, most of which the next one repeats. */
  private lastPieces = new Map<string, number[]>();
  /** The last prompt's final piece with each answer after it. With most templates, every prompt has the same. */
  private lastEndings = new Map<string, number[]>();

  constructor(private readonly vocabulary: Vocabulary) {
    this.endTokens = vocabulary.endTokens;
    this.overflowOfText = vocabulary.overflowOf;
    this.format = new ChatFormat(vocabulary.template, (messages, { asksForReply, thinking }) =>
      vocabulary.render(messages, {
        add_generation_prompt: asksForReply,
        ...pinnedDateVariables,
        // Qwen's and SmolLM3's name for the switch, and Granite's.
        ...(thinking !== undefined && { enable_thinking: thinking, thinking }),
      }),
    );
  }

  /** The prompt, up to where the assistant's reply begins, with thinking off. */
  encodeChat(messages: readonly ChatMessage[]): number[] {
    return this.encodeForReply(messages, false).prompt;
  }

  /** With `thinking` undefined, the model does as it would by itself. */
  encodeForReply(messages: readonly ChatMessage[], thinking: boolean | undefined): ReplyPrompt {
    const text = this.format.beforeReply(this.withoutControls(messages), thinking);
    return { prompt: this.encodePieces(this.piecesOf(text)).flat(), opening: openingTagAtEnd(text) };
  }

  /**
   * An answer is encoded together with the text before it. By itself it would get a space in front from SentencePiece,
   * and would not merge with white space that the prompt ends in. The prompt stops before any token that does merge.
   * A last message from the assistant is how the reply begins.
   */
  encodeForAnswers(messages: readonly ChatMessage[], answers: readonly string[]): AnswerPrompt {
    const turns = this.withoutControls(messages);
    const begun = turns.at(-1)?.role === 'assistant' ? turns.pop()!.content : undefined;
    const start = this.format.beforeAnswer(turns);
    const [prompt, space] =
      begun === undefined ? [start.prompt, start.space] : [start.prompt + start.space + begun, ''];
    const pieces = this.piecesOf(prompt);
    const encoded = this.encodePieces(pieces);
    const last = encoded.pop()!;
    const texts = answers.map((answer) => pieces.at(-1)! + space + answer);
    this.lastEndings = this.encodeEach(texts, this.lastEndings);
    const endings = texts.map((text) => this.lastEndings.get(text)!);
    const kept = Math.min(last.length, ...endings.map((ending) => sharedLength(last, ending)));
    return {
      prompt: [...encoded.flat(), ...last.slice(0, kept)],
      answers: endings.map((ending) => ending.slice(kept)),
    };
  }

  /** For a prompt that is too long to be worth encoding, a number of tokens over `room` that it has at least. */
  overflowOf(messages: readonly ChatMessage[], room: number): number | undefined {
    if (!isLongText(messages.reduce((sum, { content }) => sum + content.length, 0))) return undefined;
    const text = this.format.beforeReply(this.withoutControls(messages), undefined);
    return this.overflowOfText(this.piecesOf(text).join(''), room);
  }

  encodeText(text: string): number[] {
    return this.vocabulary.encode(text);
  }

  decode(tokens: number[]): string {
    return tokens.length ? this.vocabulary.decode(tokens) : '';
  }

  /** The tokens that a prompt can begin with, with a system turn or without. */
  firstTokens(): number[] {
    return [['system', 'user'], ['user']].flatMap((roles) => {
      try {
        return this.encodeChat(roles.map((role) => ({ role, content: 'Hello' }))).slice(0, 1);
      } catch {
        return [];
      }
    });
  }

  private withoutControls(messages: readonly ChatMessage[]): ChatMessage[] {
    return messages.map(({ role, content }) => ({
      role,
      content: this.vocabulary.controls.hide(content, 'text'),
    }));
  }

  private piecesOf(rendered: string): string[] {
    const { controls, wordStarts, boundaries } = this.vocabulary;
    const text = controls.reveal(controls.hide(rendered, 'control'), 'text');
    return controls.cutBefore(controls.revealInsideWords(text, wordStarts), boundaries);
  }

  private encodePieces(pieces: string[]): number[][] {
    this.lastPieces = this.encodeEach(pieces, this.lastPieces);
    return pieces.map((piece) => this.lastPieces.get(piece)!);
  }

  private encodeEach(texts: string[], known: Map<string, number[]>): Map<string, number[]> {
    return new Map(texts.map((text) => [text, known.get(text) ?? this.encodeText(text)]));
  }
}
