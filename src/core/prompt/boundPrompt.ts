import type { LabelledRow, Row } from '../data/dataset';
import { examplesFor, textKeyOf, type ExamplePool } from '../data/examples';
import type { Label } from '../data/labels';
import { inputError } from '../diagnostics';
import { placeOf, type Source } from '../source';
import { toMessages, type Message } from '../template/messages';
import { render } from '../template/render';
import { TemplateError, type TemplateNode } from '../template/syntax';
import { variablesFor, type Bindings } from './variables';

/** A template tied to one dataset. Plain data, so that it can cross from a worker. */
export interface BoundPrompt {
  source: Source;
  template: TemplateNode[];
  bindings: Bindings;
  labels: Label[];
  textColumns: number[];
  examples?: ExamplePool;
}

export function examplesShownTo({ examples, textColumns }: BoundPrompt, row: Row): LabelledRow[] {
  return examples ? examplesFor(examples, textKeyOf(row, textColumns)) : [];
}

export function messagesFor(prompt: BoundPrompt, row: Row): Message[] {
  try {
    const variables = variablesFor(prompt.bindings, prompt.labels, row, examplesShownTo(prompt, row));
    const messages = toMessages(render(prompt.template, variables));
    // An empty assistant turn at the end only marks where the answer goes.
    const last = messages.at(-1);
    return last?.role === 'assistant' && last.content.trim() === '' ? messages.slice(0, -1) : messages;
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    throw inputError(
      placeOf(prompt.source, error.span),
      `${error.message} (For the row on line ${row.line}.)`,
    );
  }
}
