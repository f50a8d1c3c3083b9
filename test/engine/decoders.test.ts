import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { mean } from 'd3-array';
import { beforeAll, describe, expect, test } from 'vitest';
import type { Steps } from '../../src/engine/decoding/scheduler';
import type { Reply } from '../../src/engine/models/chatModel';
import type { Result, Scores } from '../../src/engine/models/updates';
import { alteredCheckpoint } from '../support/alteredCheckpoint';
import {
  build,
  chatModel,
  collect,
  decoderCases,
  decoderFamilies,
  largestGap,
  referenceModel,
} from '../support/reference';

const tolerance = 1e-4;

function* nextToken(): Steps<Result<Float32Array>> {
  return { index: 0, value: (yield [[]])[0]! };
}

// Random weights this small round far worse than trained ones, and no one bound suits int4 in every family: Mistral's
// rounding error is twice as large as the gap between Gemma's answers and those of a model that knows nothing.
const int4Tolerances: Record<(typeof decoderFamilies)[number], number> = {
  llama: 4,
  'llama3-rope': 3,
  mistral: 10,
  qwen2: 9,
  qwen3: 3,
  phi3: 6,
  'phi3-longrope': 8,
  gemma3: 2,
  'gemma3-v5': 2,
  granite: 2,
  'smollm3-v5': 3,
};

describe.each(decoderFamilies)('%s', (name) => {
  const checkpoint = referenceModel(name);
  const cases = decoderCases(name);
  const prompts = cases.map(({ messages }) => messages);
  const answers = Object.keys(cases[0]!.continuations);
  const expected = cases.flatMap(({ continuations }) =>
    Object.values(continuations).map(({ logprob }) => logprob),
  );
  let built: string;
  beforeAll(async () => {
    built = await build(checkpoint, 'float32');
  });

  test("gives PyTorch's token ids and next-token distribution", async () => {
    const { tokenizer, backend } = await chatModel(checkpoint, built);
    for (const { messages, ids, logprobs } of cases) {
      expect(tokenizer.encodeChat(messages)).toEqual(ids);
      const tasks = [{ prompt: ids, steps: nextToken(), growth: 0 }].values();
      const [found] = await collect(backend.run(tasks, []));
      expect(largestGap(found as Float32Array, logprobs)).toBeLessThan(tolerance);
    }
  });

  test.each([
    ['packed over a shared prefix', 512, prompts.slice(1)],
    ['packed with no prefix', 512, []],
    ['in chunks', 7, prompts],
  ])("gives PyTorch's whole answers %s", async (_, packSize, typicalPrompts) => {
    const model = await chatModel(checkpoint, built, packSize);
    const scores = (await collect(
      model.score({ prompts, typicalPrompts, answers, negligible: 0 }),
    )) as Scores[];
    expect(largestGap(scores.flat(), expected)).toBeLessThan(tolerance);
  });

  test("gives PyTorch's whole answers one row at a time", async () => {
    const model = await chatModel(checkpoint, built);
    const scores: Scores[] = [];
    for (const one of prompts) {
      scores.push(
        ...((await collect(
          model.score({ prompts: [one], typicalPrompts: [one], answers, negligible: 0 }),
        )) as Scores[]),
      );
    }
    expect(largestGap(scores.flat(), expected)).toBeLessThan(tolerance);
  });

  test("gives PyTorch's greedy ids, with the rows decoding together", async () => {
    const model = await chatModel(checkpoint, built);
    const request = {
      prompts,
      typicalPrompts: prompts.slice(1),
      maxTokens: 8,
      temperature: 0,
      seed: 0,
      samples: [0],
    };
    const replies = (await collect(model.generate(request))) as Reply[][];
    const upToEnd = (ids: number[]) => {
      const end = ids.findIndex((id) => model.tokenizer.endTokens.has(id));
      return end < 0 ? ids : ids.slice(0, end);
    };
    expect(replies.map(([reply]) => reply!.tokens)).toEqual(cases.map(({ greedy }) => upToEnd(greedy)));
  });

  describe.each([
    ['int8', undefined, 1],
    ['int4', undefined, int4Tolerances[name]],
    ['float32', 'exact', tolerance],
    ['int8', 'exact', 0.6],
    ['int8', 'fast', 1],
    ['int8', 'half', 1],
  ] as const)("as %s, with the GPU's arithmetic: %s", (weights, arithmetic, allowed) => {
    function expectNearPyTorch(scores: Scores) {
      expect(largestGap(scores, expected)).toBeLessThan(allowed);
      expect(mean(scores, (score, i) => Math.abs(score! - expected[i]!))).toBeLessThan(allowed / 2);
    }

    test("stays near PyTorch's answers", async () => {
      const model = await chatModel(
        checkpoint,
        await build(checkpoint, weights, arithmetic !== undefined),
        undefined,
        arithmetic,
      );
      const scores = (await collect(
        model.score({ prompts, typicalPrompts: prompts, answers, negligible: 0 }),
      )) as Scores[];
      expectNearPyTorch(scores.flat());
    });

    test('a model that gives every token, or every answer, the same probability fails that check', () => {
      const sameForTokens = cases.flatMap(({ continuations, logprobs }) =>
        Object.values(continuations).map(({ ids }) => -ids.length * Math.log(logprobs.length)),
      );
      const sameForAnswers = expected.map(() => mean(expected)!);
      expect(() => expectNearPyTorch(sameForTokens)).toThrow('to be less than');
      expect(() => expectNearPyTorch(sameForAnswers)).toThrow('to be less than');
    });
  });
});

test('the text model inside a Gemma 3 that also sees images gives the same answers', async () => {
  const folder = alteredCheckpoint('gemma3');
  const [configFile, weightsFile] = [
    path.join(folder, 'config.json'),
    path.join(folder, 'model.safetensors'),
  ];
  const text_config: unknown = JSON.parse(readFileSync(configFile, 'utf8'));
  writeFileSync(configFile, JSON.stringify({ model_type: 'gemma3', text_config, vision_config: {} }));
  const stored = readFileSync(weightsFile);
  const end = 8 + Number(stored.readBigUInt64LE());
  const vision = '"vision_tower.weight":{"dtype":"BF16","shape":[1],"data_offsets":[0,2]},';
  const header = stored.toString('utf8', 9, end).replaceAll('"model.', '"language_model.model.');
  const bytes = Buffer.from(`{${vision}${header}`);
  const length = new Uint8Array(BigUint64Array.of(BigInt(bytes.length)).buffer);
  writeFileSync(weightsFile, Buffer.concat([length, bytes, stored.subarray(end)]));

  const { messages, continuations } = decoderCases('gemma3')[0]!;
  const model = await chatModel(folder, await build(folder, 'float32'));
  const request = {
    prompts: [messages],
    typicalPrompts: [],
    answers: Object.keys(continuations),
    negligible: 0,
  };
  const [scores] = await collect(model.score(request));
  const expected = Object.values(continuations).map(({ logprob }) => logprob);
  expect(largestGap(scores as Scores, expected)).toBeLessThan(tolerance);
});
