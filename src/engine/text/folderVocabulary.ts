import { PreTrainedTokenizer } from '@huggingface/transformers';
import { pinDate, readChatTemplate } from './chatTemplate';
import { ChatTokenizer } from './chatTokenizer';
import { ControlTokens } from './controlTokens';
import { overflowFinder } from './longTexts';
import { readTokenizerDefinition } from './tokenizerDefinition';
import { readOptionalJson, readTokenizerConfig } from './tokenizerFiles';
import { isTagOf } from './vocabulary';

/** From the files that the transformers library saves. */
export function chatTokenizerIn(folder: string): ChatTokenizer {
  const config = readTokenizerConfig(folder);
  const definition = readTokenizerDefinition(folder, config);
  const template = pinDate(readChatTemplate(folder));
  const tokens = definition.added_tokens.filter(
    ({ special, content }) => special || isTagOf(template, content),
  );
  const namesOf = (some: typeof tokens) => some.map(({ content }) => content);
  const controls = new ControlTokens(namesOf(tokens));
  const prepends = JSON.stringify(definition.normalizer ?? null).includes('"type":"Prepend"');
  const tokenizer = new PreTrainedTokenizer(controls.renameIn(definition), config);
  const encode = (text: string) => tokenizer.encode(text, { add_special_tokens: false });
  const listedEnds = ['config.json', 'generation_config.json'].flatMap(
    (name) => readOptionalJson(folder, name).eos_token_id,
  );
  const namedEnd = definition.added_tokens.find(({ content }) => content === config.eos_token)?.id;

  return new ChatTokenizer({
    template,
    render: (messages, variables) =>
      tokenizer.apply_chat_template([...messages], {
        chat_template: template,
        tokenize: false,
        ...variables,
      }),
    controls,
    boundaries: namesOf(tokens.filter(({ lstrip, normalized }) => !lstrip && normalized === false)),
    wordStarts: namesOf(tokens.filter(({ normalized }) => prepends && normalized)),
    endTokens: new Set([...listedEnds, namedEnd].filter((token) => typeof token === 'number')),
    encode,
    decode: (ids) =>
      controls.reveal(tokenizer.decode(ids, { clean_up_tokenization_spaces: false }), 'control'),
    overflowOf: overflowFinder(definition, (text) => encode(text).length),
  });
}
