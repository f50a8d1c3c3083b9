import { Template } from '@huggingface/jinja';
import type { LlamaModel, Token } from 'node-llama-cpp';
import { CheckpointError } from '../checkpointError';
import { checkedTemplate, pinDate } from '../text/chatTemplate';
import { ChatTokenizer } from '../text/chatTokenizer';
import { ControlTokens } from '../text/controlTokens';
import { overflowFinderFor } from '../text/longTexts';
import { isTagOf } from '../text/vocabulary';

/** llama.cpp's own tokenizer, with the file's chat template. */
export function chatTokenizerOf(model: LlamaModel): ChatTokenizer {
  const { chat_template, ggml } = model.fileInfo.metadata.tokenizer;
  if (chat_template === undefined)
    throw new CheckpointError(
      'It holds no chat template. Choose a GGUF file of an "Instruct" model that has one, as those on Hugging Face do.',
    );
  const template = pinDate(checkedTemplate(chat_template));
  const parsed = parseTemplate(template);
  const tokens = ggml.tokens.map((name, id) => ({
    name,
    id: id as Token,
    attributes: model.getTokenAttributes(id as Token),
  }));
  const controlTokens = tokens.filter(
    ({ name, attributes }) =>
      name &&
      (attributes.control || attributes.unknown || (attributes.userDefined && isTagOf(template, name))),
  );
  const controls = new ControlTokens(controlTokens.map(({ name }) => name));
  const textOf = (token: Token | null) => (token === null ? '' : ggml.tokens[token]!);
  const [bos_token, eos_token] = [textOf(model.tokens.bos), textOf(model.tokens.eos)];
  // llama.cpp finds some control tokens in any text, even when it is told not to.
  const encode = (text: string) =>
    controls
      .cutInsideNames(text)
      .flatMap((part, i) =>
        model.tokenize(controls.reveal(part, 'control'), true, i ? 'trimLeadingSpace' : undefined),
      );

  return new ChatTokenizer({
    template,
    render(messages, variables) {
      const text = parsed.render({ messages, bos_token, eos_token, ...variables });
      // Some files leave the first token out of their template, for llama.cpp to add.
      return model.tokens.shouldPrependBosToken && !text.startsWith(bos_token) ? bos_token + text : text;
    },
    controls,
    boundaries: controlTokens.filter(({ attributes }) => !attributes.lstrip).map(({ name }) => name),
    wordStarts: [],
    endTokens: new Set(tokens.filter(({ id }) => model.isEogToken(id)).map(({ id }) => id)),
    encode,
    decode: (ids) => model.detokenize(ids as Token[], true),
    overflowOf: overflowFinderFor(
      {
        stripsSpace: tokens.some(({ attributes }) => attributes.lstrip || attributes.rstrip),
        isBpe: ggml.model === 'gpt2',
      },
      (text) => encode(text).length,
    ),
  });
}

function parseTemplate(template: string): Template {
  try {
    return new Template(template);
  } catch (error) {
    throw new CheckpointError(
      `Its chat template cannot be read (${(error as Error).message}). Choose another GGUF file of this model.`,
    );
  }
}
