import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Scores } from '../../src/engine/models/updates';
import type { ChatMessage } from '../../src/engine/text/chatFormat';
import { chatTokenizerIn } from '../../src/engine/text/folderVocabulary';
import { TextTokenizer } from '../../src/engine/text/textTokenizer';
import { countTokens } from '../../src/engine/models/tokenCounts';
import { alteredCheckpoint } from '../support/alteredCheckpoint';
import { build, chatModel, collect, largestGap } from '../support/reference';
import { repository } from '../support/scratch';

interface Case {
  name: string;
  checkpoint: string;
  files: Record<string, string | object>;
}

interface ChatCase extends Case {
  model: string;
  /** `answered` is the whole conversation up to the end of each answer, and `logProbabilities` are of all of it. */
  conversations: {
    messages: ChatMessage[];
    prompt: number[];
    answered: number[][];
    logProbabilities: number[];
  }[];
  reply: { ids: number[]; text: string };
}

// Made by make_tokenizers.py.
const { answers, models, chat, classifiers } = JSON.parse(
  readFileSync(path.join(repository, 'test', 'fixtures', 'tokenizers.json'), 'utf8'),
) as {
  answers: string[];
  models: Record<string, object>;
  chat: ChatCase[];
  classifiers: (Case & { texts: { parts: string[]; ids: number[] }[] })[];
};

function folderWith(checkpoint: string, files: Case['files']): string {
  const folder = alteredCheckpoint(checkpoint);
  for (const name of ['tokenizer.json', 'tokenizer_config.json']) rmSync(path.join(folder, name));
  for (const [name, content] of Object.entries(files))
    writeFileSync(path.join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  return folder;
}

function chatFolder({ checkpoint, files, model }: ChatCase): string {
  const definition = { ...(files['tokenizer.json'] as object), model: models[model] };
  return folderWith(checkpoint, { ...files, 'tokenizer.json': definition });
}

describe.each(chat)('$name', (chatCase) => {
  const { conversations, reply } = chatCase;
  const prompts = conversations.map(({ messages }) => messages);

  test("prompts, answers and replies have Python's tokens", () => {
    const tokenizer = chatTokenizerIn(chatFolder(chatCase));
    for (const { messages, prompt, answered } of conversations) {
      expect(tokenizer.encodeForReply(messages, undefined).prompt).toEqual(prompt);
      const encoded = tokenizer.encodeForAnswers(messages, answers);
      expect(encoded.answers.map((answer) => [...encoded.prompt, ...answer])).toEqual(answered);
    }
    expect(tokenizer.decode(reply.ids)).toBe(reply.text);
  });

  test('the editor counts the same tokens', async () => {
    const [{ messages, prompt, answered }] = conversations as [ChatCase['conversations'][number]];
    const request = { checkpoint: chatFolder(chatCase), prompts: [messages], inputs: [], texts: [], answers };
    const { prompts: counts, room } = await countTokens(request);
    expect(room - counts[0]!).toBe(4096 - Math.max(...answered.map(({ length }) => length)));
    expect((await countTokens({ ...request, maxTokens: 10 })).prompts).toEqual([prompt.length]);
  });

  test("answers have PyTorch's odds against each other", async () => {
    const folder = chatFolder(chatCase);
    const model = await chatModel(folder, await build(folder, 'float32'));
    const scores = (await collect(
      model.score({ prompts, typicalPrompts: prompts, answers, negligible: 0 }),
    )) as Scores[];
    const odds = (values: Scores) => values.map((value) => value! - values[0]!);
    const expected = conversations.flatMap(({ logProbabilities }) => odds(logProbabilities));
    expect(largestGap(scores.flatMap(odds), expected)).toBeLessThan(1e-4);
  });
});

test('a chat_template.jinja with Windows line ends and a byte order mark reads as without them', () => {
  const chatCase = chat.find(({ name }) => name === 'Windows line ends')!;
  const folder = chatFolder(chatCase);
  const { chat_template, ...config } = chatCase.files['tokenizer_config.json'] as { chat_template: string };
  writeFileSync(path.join(folder, 'chat_template.jinja'), `\uFEFF${chat_template}`);
  writeFileSync(path.join(folder, 'tokenizer_config.json'), `\uFEFF${JSON.stringify(config)}`);
  const { messages, prompt } = chatCase.conversations[1]!;
  expect(chatTokenizerIn(folder).encodeChat(messages)).toEqual(prompt);
});

test.each(classifiers)("$name gives Python's tokens", ({ checkpoint, files, texts }) => {
  const tokenizer = new TextTokenizer(folderWith(checkpoint, files));
  expect(texts.map(({ parts }) => tokenizer.encode(parts).ids)).toEqual(texts.map(({ ids }) => ids));
});

const wordPiece = { 'vocab.txt': '[PAD]\n[UNK]\n[CLS]\n[SEP]\nyes\n' };
const merges = { 'vocab.json': { '<s>': 0, '</s>': 1 }, 'merges.txt': '' };
const named = (tokenizer_class: string) => ({ 'tokenizer_config.json': { tokenizer_class } });

test.each<[string, Case['files'], RegExp]>([
  ['bert', { ...wordPiece, ...named('BertJapaneseTokenizer') }, /BertJapaneseTokenizer, which splits text/],
  ['roberta', { 'tokenizer.json': { model: {} }, ...named('PhobertTokenizer') }, /PhobertTokenizer/],
  [
    'roberta',
    { ...wordPiece, 'config.json': { model_type: 'roberta', tokenizer_class: 'BertweetTokenizer' } },
    /BertweetTokenizer/,
  ],
  ['roberta', wordPiece, /family "roberta", which needs vocab\.json and merges\.txt/],
  ['bert', { ...wordPiece, 'config.json': { model_type: 'esm' } }, /family "esm", whose vocabulary files/],
  ['bert', { ...merges, ...named('HerbertTokenizerFast') }, /HerbertTokenizerFast, whose vocabulary files/],
  ['llama', { ...merges, ...named('GPT2Tokenizer') }, /GPT2Tokenizer.*Save the tokenizer again/],
  ['bert', { 'vocab.txt': 'the 3912\nof 2210\n' }, /lacks the token \[CLS\]/],
])('%s with %j is refused', (checkpoint, files, message) => {
  expect(() => new TextTokenizer(folderWith(checkpoint, files))).toThrow(message);
});
