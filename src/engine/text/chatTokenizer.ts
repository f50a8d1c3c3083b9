import { PreTrainedTokenizer } from '@huggingface/transformers';
import { CheckpointError } from '../checkpointError';
import { pinDate, pinnedDateVariables, readChatTemplate } from './chatTemplate';
import { ControlTokens } from './controlTokens';
import { readOptionalJson, readTokenizerConfig, readTokenizerDefinition } from './tokenizerFiles';

export interface ChatMessage {
  role: string;
  content: string;
}

/** Turns messages into token ids, where only the chat template can write a control token. */
export class ChatTokenizer {
  /** Every token that the checkpoint names as ending a reply. */
  readonly endTokens: ReadonlySet<number>;
  private readonly tokenizer: PreTrainedTokenizer;
  private readonly template: string;
  private readonly controls: ControlTokens;
  /** Control tokens that leave the text before them alone, so that a prompt can be cut there and encoded in pieces. */
  private readonly boundaries: string[];
  /** The last prompt's pieces, most of which the next one repeats. */
  private lastPieces = new Map<string, number[]>();

  constructor(folder: string) {
    const config = readTokenizerConfig(folder);
    const definition = readTokenizerDefinition(folder, config);
    this.template = pinDate(readChatTemplate(folder));
    // Some control tokens, such as <think>, are not marked special. The template's use of them gives them away.
    const controls = definition.added_tokens.filter(
      ({ special, content }) =>
        special || (/^(<.+>|\[.+\])$/.test(content) && this.template.includes(content)),
    );
    this.controls = new ControlTokens(controls.map(({ content }) => content));
    this.boundaries = controls
      .filter(({ lstrip, normalized }) => !lstrip && normalized === false)
      .map(({ content }) => content);
    this.tokenizer = new PreTrainedTokenizer(this.controls.renameIn(definition), config);

    const listed = ['config.json', 'generation_config.json'].flatMap(
      (name) => readOptionalJson(folder, name).eos_token_id,
    );
    const named = definition.added_tokens.find(({ content }) => content === config.eos_token)?.id;
    this.endTokens = new Set([...listed, named].filter((token) => typeof token === 'number'));
  }

  /** The prompt, up to where the assistant's reply begins. */
  encodeChat(messages: readonly ChatMessage[], allowThinking = false): number[] {
    const { controls } = this;
    const hidden = messages.map(({ role, content }) => ({ role, content: controls.hide(content, 'text') }));
    const text = controls.reveal(controls.hide(this.applyTemplate(hidden, allowThinking), 'control'), 'text');
    const pieces = controls.cutBefore(text, this.boundaries);
    const known = this.lastPieces;
    this.lastPieces = new Map(pieces.map((piece) => [piece, known.get(piece) ?? this.encodeText(piece)]));
    return pieces.flatMap((piece) => this.lastPieces.get(piece)!);
  }

  encodeText(text: string): number[] {
    return this.tokenizer.encode(text, { add_special_tokens: false });
  }

  decode(tokens: number[]): string {
    if (tokens.length === 0) return '';
    return this.controls.reveal(
      this.tokenizer.decode(tokens, { clean_up_tokenization_spaces: false }),
      'control',
    );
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

  private applyTemplate(messages: ChatMessage[], allowThinking: boolean): string {
    const variables = { ...pinnedDateVariables, ...(!allowThinking && { enable_thinking: false }) };
    const roles = messages.map(({ role }) => role).join(', ');
    let text: string;
    try {
      const options = { chat_template: this.template, add_generation_prompt: true, tokenize: false } as const;
      text = this.tokenizer.apply_chat_template(messages, { ...options, ...variables });
    } catch (error) {
      throw new CheckpointError(
        `Its chat template refuses the prompt's turns (${roles}): "${(error as Error).message}". ${remedy}`,
      );
    }
    // Some templates skip a role that they do not know. The run would then measure another prompt than the one written.
    const dropped = messages.find(({ content }) => !text.includes(content.trim().split('\n').at(-1)!.trim()));
    if (dropped)
      throw new CheckpointError(`Its chat template leaves out the text of a ${dropped.role} turn. ${remedy}`);
    return text;
  }
}

const remedy =
  'Most templates want at most one system turn, first, and then user and assistant turns in alternation. Some take no system turn: move its text into the first user turn.';
