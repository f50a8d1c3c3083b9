import { beforeAll, describe, expect, test } from 'vitest';
import type { Scores } from '../../src/engine/chatModel';
import { runTasks, type Steps } from '../../src/engine/decoding/scheduler';
import { build, chatModel, collect, decoderCases, largestGap, referenceModel } from '../support/reference';

const tolerance = 1e-4;

function* nextToken(): Steps<Float32Array> {
  return (yield [[]])[0]!;
}

describe.each(['llama', 'llama3-rope'])('%s', (name) => {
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
    const { tokenizer, decoder } = await chatModel(checkpoint, built);
    for (const { messages, ids, logprobs } of cases) {
      expect(tokenizer.encodeChat(messages)).toEqual(ids);
      const tasks = [{ prompt: ids, steps: nextToken(), growth: 0 }].values();
      const found: Float32Array[] = [];
      for await (const results of runTasks(decoder, { tokens: [], long: false }, tasks))
        found.push(...results);
      expect(largestGap(found[0]!, logprobs)).toBeLessThan(tolerance);
    }
  });

  test.each([
    ['packed over a shared prefix', 512, prompts.slice(1)],
    ['packed with no prefix', 512, []],
    ['in chunks', 7, prompts],
  ])("gives PyTorch's whole answers %s", async (_, packSize, sample) => {
    const model = await chatModel(checkpoint, built, packSize);
    const scores = (await collect(model.score({ prompts, sample, answers, negligible: 0 }))) as Scores[];
    expect(largestGap(scores.flat(), expected)).toBeLessThan(tolerance);
  });

  test("gives PyTorch's whole answers one row at a time", async () => {
    const model = await chatModel(checkpoint, built);
    const scores: Scores[] = [];
    for (const one of prompts) {
      scores.push(
        ...((await collect(
          model.score({ prompts: [one], sample: [one], answers, negligible: 0 }),
        )) as Scores[]),
      );
    }
    expect(largestGap(scores.flat(), expected)).toBeLessThan(tolerance);
  });

  test('stays near them with int8', async () => {
    const model = await chatModel(checkpoint, await build(checkpoint, 'int8'));
    const scores = (await collect(
      model.score({ prompts, sample: prompts, answers, negligible: 0 }),
    )) as Scores[];
    // Random weights this small round far worse than trained ones. The answers' own values are -20 to -90.
    expect(largestGap(scores.flat(), expected)).toBeLessThan(1);
  });
});
