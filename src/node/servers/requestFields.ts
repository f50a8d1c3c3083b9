import { hash } from '../../core/data/hash';
import { RunError } from '../../core/diagnostics';
import type { Decoding, FormField } from '../../core/models/answer';
import type { ServerModel } from '../../core/models/ports';
import { literalPattern } from '../../core/names';
import type { Message } from '../../core/template/messages';
import { isRecord, type ServerError } from './errorBody';

export interface ChatRequest {
  messages: Message[];
  decoding: Decoding;
  /** Of the sample. */
  number: number;
  /** Asks for the reply as it is written. */
  onText?: (sofar: string) => void;
}

// vLLM and llama.cpp read the first, and OpenAI and Ollama the second.
const thinkingFields = ['chat_template_kwargs', 'reasoning_effort'];

/** How servers refer to the fields that Assay adds, in the order in which it does without them. */
const mentions = new Map([
  ['logprobs', /logprob|log.probabilit/i],
  ['seed', /(?<![a-z])seed\b/i],
  // A value that is too large must not lead to the other name, which some servers ignore.
  [
    'max_tokens',
    /^(?=.*\bmax_tokens\b).*(unsupported|not (supported|permitted|allowed)|unknown|unrecognized|instead)|use .?max_completion_tokens/is,
  ],
  ['temperature', /temperature/i],
  ['response_format', /response.format|json.schema|structured.output|guided/i],
  ['chat_template_kwargs', /chat_template_kwargs|enable_thinking/],
  ['reasoning_effort', /reasoning.effort|think(ing)? (value|budget|level)|does not support thinking/i],
]);

function responseFormatOf(form: FormField[]) {
  const schemaOf = ({ choices, isList, isNumber }: FormField) => {
    if (!choices) return { type: [isNumber ? 'number' : 'string', 'null'] };
    const values = choices.map((choice): unknown => JSON.parse(choice));
    const one = { type: typeof values[0], enum: values };
    return isList ? { type: 'array', items: one } : one;
  };
  const properties = Object.fromEntries(form.map((field) => [field.name, schemaOf(field)]));
  const schema = {
    type: 'object',
    properties,
    required: form.map(({ name }) => name),
    additionalProperties: false,
  };
  return { type: 'json_schema', json_schema: { name: 'answer', strict: true, schema } };
}

/** Decides what a request to one server holds, and learns which fields that server does not take. */
export class RequestFields {
  private readonly dropped = new Set<string>();
  private readonly written: Record<string, unknown>;

  constructor(private readonly server: ServerModel) {
    this.written = server.request ?? {};
  }

  /** Changes whenever requests do. */
  get revision(): number {
    return this.dropped.size;
  }

  bodyOf({ messages, decoding, number }: ChatRequest): Record<string, unknown> {
    const { maxTokens, temperature, seed, thinking, form } = decoding;
    const { written } = this;
    const sends = (field: string) => !this.dropped.has(field);
    const templateSwitches = thinking !== undefined &&
      sends('chat_template_kwargs') && {
        // Chat templates differ in the name that they read.
        chat_template_kwargs: {
          enable_thinking: thinking,
          thinking,
          ...(isRecord(written.chat_template_kwargs) && written.chat_template_kwargs),
        },
      };
    return {
      model: this.server.id,
      messages,
      ...(sends('temperature') && { temperature }),
      // Ollama ignores the newer name, and some of OpenAI's models refuse the older.
      [sends('max_tokens') ? 'max_tokens' : 'max_completion_tokens']: maxTokens,
      ...(sends('logprobs') && written.logprobs !== false && { logprobs: true, top_logprobs: 5 }),
      ...(temperature > 0 && sends('seed') && { seed: parseInt(hash(seed, number).slice(0, 7), 16) }),
      ...(thinking !== undefined &&
        sends('reasoning_effort') && { reasoning_effort: thinking ? 'medium' : 'none' }),
      ...(form && sends('response_format') && { response_format: responseFormatOf(form) }),
      ...written,
      ...templateSwitches,
    };
  }

  /** The fields of `body` that an error may be about. It may also be quoting a row that holds such a word. */
  namedIn({ message, field }: ServerError, body: object): string[] {
    const sent = [...new Set([...mentions.keys(), ...Object.keys(this.written)])].filter(
      (name) => name in body,
    );
    const named = sent.filter((name) =>
      (mentions.get(name) ?? new RegExp(`\\b${literalPattern(name)}\\b`)).test(`${field ?? ''} ${message}`),
    );
    return field !== undefined && named.includes(field) ? [field] : named;
  }

  /** Does without one of the fields that the server refuses. It throws if a setting asks for each of them. */
  dropOneOf(fields: string[], refusal: string): void {
    const field = fields.find((name) => this.remedyFor(name, refusal) === undefined);
    if (field === undefined)
      throw new RunError(`${this.server.url} does not take ${this.remedyFor(fields[0]!, refusal)!}`);
    this.dropped.add(field);
  }

  /** Undefined for a field that a run can do without. */
  private remedyFor(field: string, refusal: string): string | undefined {
    const written = [field, ...(field === 'logprobs' ? ['top_logprobs'] : [])].find(
      (name) => name in this.written,
    );
    if (written) return `model.request.${written}. ${refusal} Change that field, or remove it.`;
    if (field === 'temperature' && this.server.isTemperatureGiven)
      return `answer.temperature. ${refusal} Give a value that it takes, or remove the setting to use the server's own.`;
    const isLastSwitch =
      thinkingFields.includes(field) &&
      (thinkingFields.some((name) => this.dropped.has(name)) ||
        refusal.includes('does not support thinking'));
    return isLastSwitch
      ? `answer.thinking. ${refusal} Remove the setting, or put the server's own switch in model.request in its place.`
      : undefined;
  }
}
