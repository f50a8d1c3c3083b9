import { randomInt } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { PreTrainedTokenizer } from '@huggingface/transformers';
import * as z from 'zod';
import { jsonObject, readJson } from '../checkpoint/json';
import { CheckpointError } from '../checkpointError';
import { chatTemplateOf, pinDate, pinnedDateVariables } from './chatTemplate';

export interface ChatMessage {
  role: string;
  content: string;
}

const tokenizerFile = z.looseObject({
  added_tokens: z
    .array(z.looseObject({ id: z.int(), content: z.string(), special: z.boolean() }))
    .default([]),
});

/**
 * Turns messages into token ids, where only the chat template can write a control token.
 *
 * The tokenizer knows its control tokens under secret names. Their real names are hidden in the messages while the
 * template runs, those that the template wrote are swapped for the secret ones, and the hidden ones come back as text.
 */
export class ChatTokenizer {
  private readonly tokenizer: PreTrainedTokenizer;
  private readonly template: string;
  private readonly controls: string[];
  private readonly anyControl: RegExp;
  private readonly secret = `\u{F0000}${randomInt(2 ** 47)}`;

  constructor(folder: string) {
    const configPath = path.join(folder, 'tokenizer_config.json');
    const templatePath = path.join(folder, 'chat_template.jinja');
    const config = existsSync(configPath) ? readJson(jsonObject, configPath) : {};
    const template = existsSync(templatePath) ? readFileSync(templatePath, 'utf8') : chatTemplateOf(config);
    this.template = pinDate(template);

    const definition = readJson(tokenizerFile, path.join(folder, 'tokenizer.json'));
    // Some control tokens, such as <think>, are not marked special. The template's use of them gives them away.
    this.controls = definition.added_tokens
      .filter(({ special, content }) => special || (/^<.+>$/.test(content) && template.includes(content)))
      .map(({ content }) => content)
      .sort((a, b) => b.length - a.length);
    const escaped = this.controls.map((control) => control.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    this.anyControl = new RegExp(escaped.join('|') || '(?!)', 'g');
    const added_tokens = definition.added_tokens.map((token) =>
      this.controls.includes(token.content)
        ? { ...token, content: this.disguise(token.content, 'control') }
        : token,
    );
    this.tokenizer = new PreTrainedTokenizer({ ...definition, added_tokens }, config);
  }

  /** The prompt, up to where the assistant's reply begins. */
  encodeChat(messages: readonly ChatMessage[]): number[] {
    const hidden = messages.map(({ role, content }) => ({
      role,
      content: this.disguiseAll(content, 'text'),
    }));
    return this.encodeText(this.reveal(this.disguiseAll(this.applyTemplate(hidden), 'control'), 'text'));
  }

  encodeText(text: string): number[] {
    return this.tokenizer.encode(text, { add_special_tokens: false });
  }

  private applyTemplate(messages: ChatMessage[]): string {
    const variables = { ...pinnedDateVariables, enable_thinking: false };
    try {
      return this.tokenizer.apply_chat_template(messages, {
        chat_template: this.template,
        add_generation_prompt: true,
        tokenize: false,
        ...variables,
      });
    } catch (error) {
      throw new CheckpointError(
        `Its chat template refuses the prompt's turns (${messages.map(({ role }) => role).join(', ')}): "${(error as Error).message}". ` +
          'Most templates want at most one system turn, first, and then user and assistant turns in alternation. Some take no system turn: move its text into the first user turn.',
      );
    }
  }

  private disguise(control: string, as: 'text' | 'control'): string {
    return `${this.secret}${as}${this.controls.indexOf(control)}\u{F0001}`;
  }

  private disguiseAll(text: string, as: 'text' | 'control'): string {
    return text.replace(this.anyControl, (control) => this.disguise(control, as));
  }

  private reveal(text: string, as: 'text' | 'control'): string {
    const disguised = new RegExp(`${this.secret}${as}(\\d+)\u{F0001}`, 'gu');
    return text.replace(disguised, (_, index: string) => this.controls[Number(index)]!);
  }
}
