import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { ChatModel, Reply, States } from '../../src/engine/models/chatModel';
import { build, chatModel, collect, largestGap, referenceModel } from '../support/reference';

// The GPU's graph keeps its keys in another way, so it is held to the CPU's graph, which is held to PyTorch.

const text = (most: number) => fc.string({ unit: fc.constantFrom('a', 'b', ' '), maxLength: most });
const run = fc.record({
  systems: fc.array(text(60), { minLength: 1, maxLength: 2 }),
  rows: fc.array(text(50), { minLength: 1, maxLength: 7 }),
  hasTrunk: fc.boolean(),
});

async function resultsOf(
  model: ChatModel,
  { systems, rows, hasTrunk }: typeof run extends fc.Arbitrary<infer Run> ? Run : never,
) {
  const promptOf = (content: string, i: number) => [
    { role: 'system', content: `Sort these. ${systems[i % 3 === 2 ? systems.length - 1 : 0]!}` },
    { role: 'user', content },
  ];
  const [prompts, blanks] = [rows.map(promptOf), rows.map((_, i) => promptOf('?', i))];
  const request = {
    prompts,
    typicalPrompts: hasTrunk ? prompts : [],
    answers: ['ab', 'abb', 'b a'],
    negligible: 0,
  };
  const scores = (await collect(model.score(request))) as number[][];
  const states = (await collect(model.states({ ...request, blanks, typicalBlanks: blanks }))) as States[];
  const replies = (await collect(
    model.generate({ ...request, maxTokens: 3, temperature: 1, seed: 0, samples: [0, 1] }),
  )) as Reply[][];
  return [
    ...scores.flat(),
    ...states.flatMap((one) => [...one.states]),
    ...replies.flat().flatMap(({ tokens }) => tokens),
  ];
}

test.each([
  ['llama', 512],
  ['llama', 12],
  ['gemma3', 20],
  ['phi3-longrope', 40],
])('%s in packs of %i gives the same, run after run, whatever the rows share', async (name, packSize) => {
  const checkpoint = referenceModel(name);
  const onCpu = await chatModel(checkpoint, await build(checkpoint, 'float32'));
  const onGpu = await chatModel(checkpoint, await build(checkpoint, 'float32', true), packSize, 'exact');
  await fc.assert(
    fc.asyncProperty(run, async (asked) => {
      expect(largestGap(await resultsOf(onGpu, asked), await resultsOf(onCpu, asked))).toBeLessThan(1e-3);
    }),
    { seed: 1, numRuns: 12 },
  );
});

test("a first token's stored keys serve the trunk and rows outside it alike", async () => {
  const checkpoint = referenceModel('llama');
  const model = await chatModel(checkpoint, await build(checkpoint, 'int8', true), 16, 'exact');
  const asked = { systems: ['aaa bbb aaa bbb aaa bbb aaa', 'b'], rows: ['a', 'b a', 'a b', 'bb'] };
  const [shared, apart] = [
    await resultsOf(model, { ...asked, hasTrunk: true }),
    await resultsOf(model, { ...asked, hasTrunk: false }),
  ];
  expect(largestGap(shared, apart)).toBeLessThan(1e-3);
});
