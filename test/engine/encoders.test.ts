import { describe, expect, test } from 'vitest';
import type { Classifier } from '../../src/engine/models/classifier';
import { loadModel } from '../../src/engine/models/load';
import type { Scores } from '../../src/engine/models/updates';
import { TextTokenizer } from '../../src/engine/text/textTokenizer';
import type { Weights } from '../../src/engine/weightFormats';
import { alteredCheckpoint } from '../support/alteredCheckpoint';
import {
  build,
  collect,
  encoderCases,
  encoderFamilies,
  largestGap,
  logSoftmax,
  referenceModel,
} from '../support/reference';
import { scratchFolder } from '../support/scratch';

async function classifier(checkpoint: string, weights: Weights) {
  return (await loadModel({
    checkpoint,
    built: await build(checkpoint, weights),
    provider: 'cpu',
  })) as Classifier;
}

const asXlmRoberta = () => alteredCheckpoint('roberta', { 'config.json': { model_type: 'xlm-roberta' } });

describe.each([...encoderFamilies, 'xlm-roberta'])('%s', (name) => {
  const checkpoint = name === 'xlm-roberta' ? asXlmRoberta() : referenceModel(name);
  const cases = encoderCases(name.replace('xlm-', ''));
  const texts = cases.map(({ text, text_pair: pair }) => (pair ? [text, pair] : [text]));
  const expected = cases.flatMap(({ logits }) => logSoftmax(logits));

  test("gives PyTorch's token ids and probabilities, packed or alone", async () => {
    const model = await classifier(checkpoint, 'float32');
    expect(texts.map((parts) => model.tokenizer.encode(parts).ids)).toEqual(cases.map(({ ids }) => ids));
    const packed = (await collect(model.classify({ texts }))) as Scores[];
    expect(largestGap(packed.flat(), expected)).toBeLessThan(1e-4);
    const alone: unknown[] = [];
    for (const parts of texts) alone.push(...(await collect(model.classify({ texts: [parts] }))));
    expect(largestGap((alone as Scores[]).flat(), expected)).toBeLessThan(1e-4);
  });

  const expectNearPyTorch = (scores: Scores) => expect(largestGap(scores, expected)).toBeLessThan(0.25);

  test('stays near them with int8', async () => {
    const scores = (await collect((await classifier(checkpoint, 'int8')).classify({ texts }))) as Scores[];
    expectNearPyTorch(scores.flat());
  });

  test('a model that gives every class the same probability fails that check', () => {
    const uniform = cases.flatMap(({ logits }) => logits.map(() => -Math.log(logits.length)));
    expect(() => expectNearPyTorch(uniform)).toThrow('to be less than');
  });
});

test('a text too long for the model fails alone, and is not cut', async () => {
  const model = await classifier(referenceModel('bert'), 'float32');
  const results = await collect(model.classify({ texts: [['a'], ['x'.repeat(9000)], ['']] }));
  expect(results).toEqual([expect.any(Array), expect.stringContaining('9,002 tokens'), expect.any(Array)]);
});

describe('a tokenizer is assembled, and keeps control tokens out of the text,', () => {
  test("from BERT's vocab.txt", () => {
    const tokenizer = new TextTokenizer(
      scratchFolder({ 'vocab.txt': '[PAD]\n[UNK]\n[CLS]\n[SEP]\ncafe\n##s\n[\n]\nsep\n' }),
    );
    expect(tokenizer.encode(['Cafés?', '[SEP]'])).toEqual({
      ids: [2, 4, 5, 1, 3, 6, 8, 7, 3],
      types: [0, 0, 0, 0, 0, 1, 1, 1, 1],
    });
  });

  test("from RoBERTa's vocab.json and merges.txt", () => {
    const vocab = Object.fromEntries(
      ['<s>', '<pad>', '</s>', 'a', 'b', 'ab', 'Ġ', '<', 's', '>'].map((token, id) => [token, id]),
    );
    const tokenizer = new TextTokenizer(
      scratchFolder({ 'vocab.json': JSON.stringify(vocab), 'merges.txt': '#version: 0.2\na b\n' }),
    );
    expect(tokenizer.encode(['ab a', '<s>']).ids).toEqual([0, 5, 6, 3, 2, 2, 7, 8, 9, 2]);
  });
});
