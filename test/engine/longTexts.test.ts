import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { chatTokenizerIn } from '../../src/engine/text/folderVocabulary';
import { overflowFinder } from '../../src/engine/text/longTexts';
import { TextTokenizer } from '../../src/engine/text/textTokenizer';
import { countTokens } from '../../src/engine/models/tokenCounts';
import type { TokenizerDefinition } from '../../src/engine/text/tokenizerFiles';
import { ChatModel } from '../../src/engine/models/chatModel';
import { Classifier } from '../../src/engine/models/classifier';
import { repository } from '../support/scratch';

const folderOf = (name: string) => path.join(repository, 'test', 'fixtures', 'models', name);
const asked = (content: string) => [{ role: 'user', content }];
const huge = 'The parcel is late again. '.repeat(190_000);
const longTexts = ['one word after another ', 'a', ' ', '漢字😀', `${'x'.repeat(150)} `, '<|im_end|>\n'].map(
  (part) => part.repeat(70_000 / part.length),
);

test.each(['llama', 'phi3', 'gemma3'])('a long prompt that just fits %s is not refused', (name) => {
  const tokenizer = chatTokenizerIn(folderOf(name));
  for (const text of longTexts)
    expect(tokenizer.overflowOf(asked(text), tokenizer.encodeChat(asked(text)).length)).toBeUndefined();
});

test.each(['bert', 'roberta'])('a long text that just fits %s is not refused', (name) => {
  const tokenizer = new TextTokenizer(folderOf(name));
  for (const text of longTexts)
    expect(tokenizer.overflowOf([text], tokenizer.encode([text]).ids.length)).toBeUndefined();
});

test('a chat model refuses a huge row after tokenizing only its beginning', async () => {
  const tokenizer = chatTokenizerIn(folderOf('llama'));
  const encodeText = vi.spyOn(tokenizer, 'encodeText');
  async function* run(tasks: Iterable<unknown>) {
    expect(await Promise.resolve([...tasks])).toEqual([]);
    yield { results: [] };
  }
  const model = new ChatModel(tokenizer, { contextLength: 2048, vocabulary: 1e6, computedTokens: 0, run });
  const updates = [];
  for await (const update of model.score({
    prompts: [asked(huge)],
    typicalPrompts: [asked(huge)],
    answers: ['a'],
  }))
    updates.push(update);
  expect(JSON.stringify(updates)).toContain('Too long: the prompt has more than the 2,048 tokens');
  expect(encodeText.mock.calls.flat().join('').length).toBeLessThan(100_000);
});

test('a huge run of spaces is refused early, though a token holds 64 of them', () => {
  const definition = { added_tokens: [], model: { type: 'BPE' } } as unknown as TokenizerDefinition;
  const count = vi.fn((text: string) => Math.ceil(text.length / 64));
  expect(overflowFinder(definition, count)(' '.repeat(5e6), 32_768)).toBeGreaterThan(32_768);
  expect(count).toHaveBeenCalledOnce();
});

test('a classifier refuses a huge row early too, for either text of a pair', async () => {
  const tokenizer = new TextTokenizer(folderOf('bert'));
  const encode = vi.spyOn(tokenizer, 'encode');
  const classifier = new Classifier(tokenizer, {
    contextLength: 512,
    packSize: 512,
    classify: () => Promise.resolve([]),
  });
  const updates = [];
  for await (const update of classifier.classify({ texts: [[huge], ['short', huge]] })) updates.push(update);
  expect(JSON.stringify(updates).match(/Too long/g)).toHaveLength(2);
  expect(encode).not.toHaveBeenCalled();
});

test.each(['llama', 'bert'])(
  'counting for %s stops past the context, and says which counts are partial',
  async (name) => {
    const request = {
      prompts: [asked('short'), asked(huge)],
      inputs: [['short'], [huge]],
      texts: [huge],
      answers: ['a'],
    };
    const { prompts, partlyCounted, room } = await countTokens({ checkpoint: folderOf(name), ...request });
    expect(partlyCounted).toEqual([1]);
    expect(prompts[1]).toBeGreaterThan(room);
    expect(prompts[1]).toBeLessThan(100_000);
  },
);
