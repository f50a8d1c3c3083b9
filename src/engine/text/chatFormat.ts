import { CheckpointError } from '../checkpointError';
import { closeThinking, thinkingAtEnd, thinkingTagsIn, type ThinkingTags } from './thinkingTags';

export interface ChatMessage {
  role: string;
  content: string;
}

interface RenderOptions {
  /** Whether the text ends with the start of a new assistant turn. */
  asksForReply: boolean;
  /** Undefined leaves the choice to the template. */
  thinking: boolean | undefined;
}

type RenderTemplate = (messages: readonly ChatMessage[], options: RenderOptions) => string;

/** How a template begins a reply. It is found once, from a conversation of one turn. */
interface ReplyStart {
  /** Whether switching thinking on or off changes the prompt. */
  hasSwitch: boolean;
  /** How the prompt ends when thinking is switched off. */
  thinkingAtEnd: ReturnType<typeof thinkingAtEnd>;
  /** What switching thinking off adds to the prompt. */
  emptyThinking: string;
  /** What a finished assistant turn has between the end of that prompt and the reply's own text. */
  lead: string;
}

/** Digits, which survive whatever a template does to case, white space and markup. */
const marker = (number: number) => `70391${number}19307`;

/** Writes a conversation as text, up to the point where the model's reply or answer belongs. */
export class ChatFormat {
  private readonly tags: ThinkingTags | undefined;
  private readonly start: ReplyStart;

  constructor(
    template: string,
    private readonly render: RenderTemplate,
  ) {
    this.tags = thinkingTagsIn(template);
    this.start = findReplyStart(render);
  }

  /** The prompt for generating. */
  beforeReply(messages: readonly ChatMessage[], thinking: boolean | undefined): string {
    const prompt = this.checkedPrompt(messages, thinking);
    if (thinking === undefined) return prompt;
    return thinking ? this.withThinking(messages, prompt) : this.withoutThinking(messages, prompt);
  }

  /**
   * The prompt for scoring, with thinking off. `space` is white space that the template writes before a reply, which
   * the model is left to predict, since it is usually part of the answer's first token.
   */
  beforeAnswer(messages: readonly ChatMessage[]): { prompt: string; space: string } {
    const prompt = this.checkedPrompt(messages, false);
    const { thinkingAtEnd: usual, emptyThinking, lead } = this.start;
    // A switch in the prompt's own text, such as /think, has overruled the template's.
    if (thinkingAtEnd(prompt) !== usual)
      return {
        prompt: thinkingAtEnd(prompt) === 'none' ? prompt + emptyThinking : closeThinking(prompt),
        space: '',
      };
    return lead.trim() === '' && usual !== 'open'
      ? { prompt, space: lead }
      : { prompt: closeThinking(prompt + lead), space: '' };
  }

  private withThinking(messages: readonly ChatMessage[], prompt: string): string {
    const state = thinkingAtEnd(prompt);
    if (state === 'closed')
      throw new CheckpointError(
        'answer.thinking is true, but its chat template switches thinking off for this prompt. Take any switch such as /no_think out of the prompt, or remove answer.thinking.',
      );
    if (state === 'open' || this.start.emptyThinking || prompt !== this.prompt(messages, false))
      return prompt;
    if (this.tags) return `${prompt}${this.tags.opening}\n`;
    throw new CheckpointError(
      'answer.thinking is true, but its chat template has no thinking to switch on. Remove answer.thinking and ask for reasoning in the prompt, or choose a model that thinks.',
    );
  }

  private withoutThinking(messages: readonly ChatMessage[], prompt: string): string {
    const state = thinkingAtEnd(prompt);
    if (state === 'open') return this.beforeAnswer(messages).prompt;
    if (state === 'closed') return prompt;
    // With no switch, the model may begin to think by itself, unless it finds that it has already finished.
    if (this.tags && !this.start.hasSwitch) return prompt + closeThinking(this.tags.opening);
    return prompt + this.start.emptyThinking;
  }

  /** Some templates skip a role that they do not know. The run would then measure another prompt than the one written. */
  private checkedPrompt(messages: readonly ChatMessage[], thinking: boolean | undefined): string {
    const prompt = this.prompt(messages, thinking);
    // A turn is looked for by a marker and not by its text, out of which a template may take a switch such as /no_think.
    const marked = this.prompt(
      messages.map(({ role, content }, i) => ({ role, content: `${content} ${marker(i)}` })),
      thinking,
    );
    const dropped = messages.find(({ content }, i) => content.trim() !== '' && !marked.includes(marker(i)));
    if (dropped)
      throw new CheckpointError(`Its chat template leaves out the text of a ${dropped.role} turn. ${remedy}`);
    return prompt;
  }

  private prompt(messages: readonly ChatMessage[], thinking: boolean | undefined): string {
    try {
      return this.render(messages, { asksForReply: true, thinking });
    } catch (error) {
      const roles = messages.map(({ role }) => role).join(', ');
      throw new CheckpointError(
        `Its chat template refuses the prompt's turns (${roles}): "${(error as Error).message}". ${remedy}`,
      );
    }
  }
}

const remedy =
  'Most templates want at most one system turn, first, and then user and assistant turns in alternation. Some take no system turn: move its text into the first user turn.';

/**
 * A prompt is not rendered with its answer as a last turn, because that can change what comes before: Mistral's
 * template then loses the system turn. Only the text between a user's turn and the reply is compared.
 */
function findReplyStart(render: RenderTemplate): ReplyStart {
  const question = { role: 'user', content: marker(0) };
  const reply = { role: 'assistant', content: marker(1) };
  const textOf = (messages: ChatMessage[], options: RenderOptions) => {
    try {
      return render(messages, options);
    } catch {
      // A template that refuses this conversation says nothing here. If it refuses the real one, that is reported.
      return '';
    }
  };
  const addedTo = (shorter: string, longer: string) =>
    shorter !== '' && longer.startsWith(shorter) ? longer.slice(shorter.length) : '';
  const afterQuestion = (text: string) => text.split(question.content).at(-1)!;

  const promptOff = textOf([question], { asksForReply: true, thinking: false });
  const promptOn = textOf([question], { asksForReply: true, thinking: true });
  const [off, on] = [afterQuestion(promptOff), afterQuestion(promptOn)];
  const turn = afterQuestion(textOf([question, reply], { asksForReply: false, thinking: false }));
  return {
    hasSwitch: promptOff !== promptOn,
    thinkingAtEnd: thinkingAtEnd(off),
    emptyThinking: thinkingAtEnd(on) === 'none' && thinkingAtEnd(off) === 'closed' ? addedTo(on, off) : '',
    lead: addedTo(off, turn.slice(0, Math.max(0, turn.indexOf(reply.content)))),
  };
}
