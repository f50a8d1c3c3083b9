import { beforeAll, describe, expect, test } from 'vitest';
import { chooseTrunk } from '../../src/engine/decoding/tokenTree';
import type { States } from '../../src/engine/models/chatModel';
import { build, chatModel, collect, largestGap, referenceModel } from '../support/reference';

const checkpoint = referenceModel('llama');
const instructions = 'Say yes or no to the request. '.repeat(12);
const prompt = (text: string, system = instructions) => [
  { role: 'system', content: system },
  { role: 'user', content: text },
];
const prompts = Array.from({ length: 24 }, (_, i) =>
  prompt(`${'abc'[i % 3]!} row ${String(i * 7919).repeat(1 + (i % 5))}`),
);
const request = { prompts, typicalPrompts: prompts, answers: ['yes', 'no', 'not sure'] };
let built: string;

beforeAll(async () => {
  built = await build(checkpoint, 'int8');
});

test.each(['int8', 'int4'] as const)(
  "a row's %s result is the same to the bit, whatever shares its pack",
  async (weights) => {
    const model = await chatModel(checkpoint, await build(checkpoint, weights));
    const together = await collect(model.score(request));
    expect(await collect(model.score({ ...request, prompts: prompts.toReversed() }))).toEqual(
      together.toReversed(),
    );
    for (const [i, alone] of prompts.entries()) {
      expect(await collect(model.score({ ...request, prompts: [alone] }))).toEqual([together[i]]);
    }
  },
);

test('the shared prefix is computed once, and so is any beginning that rows share', async () => {
  const model = await chatModel(checkpoint, built);
  const odd = [...prompts, prompt('a row', 'Other instructions.')];
  await collect(model.score({ prompts: odd, typicalPrompts: odd, answers: ['y', 'n'] }));
  const sequences = odd.map((messages) => model.tokenizer.encodeChat(messages));
  const distinct = new Set(sequences.flatMap((ids) => ids.map((_, end) => ids.slice(0, end + 1).join())));
  // The first token's keys come with the built model.
  expect(model.backend.computedTokens).toBe(distinct.size - 1);
});

test('after an edit, only the tokens from the edit on are computed, with the result of a cold start', async () => {
  const edited = prompts.map(([, user]) => prompt(user!.content, `${instructions}Be brief.`));
  const second = { ...request, prompts: edited, typicalPrompts: edited };
  const [warm, cold] = [await chatModel(checkpoint, built), await chatModel(checkpoint, built)];
  await collect(warm.score(request));
  const before = warm.backend.computedTokens;
  expect(await collect(warm.score(second))).toEqual(await collect(cold.score(second)));
  // One token a character, after the system turn's own.
  expect(cold.backend.computedTokens - (warm.backend.computedTokens - before)).toBe(1 + instructions.length);
});

test('a row too long for the model fails alone', async () => {
  const model = await chatModel(checkpoint, built);
  const mixed = [prompts[0]!, prompt('x'.repeat(4096)), prompts[1]!];
  const [first, long, last] = await collect(
    model.score({ ...request, prompts: mixed, typicalPrompts: mixed }),
  );
  expect(long).toMatch(/^Too long: the prompt has 4,\d{3} tokens, and the model has room for 4,088/);
  expect([first, last]).toEqual([expect.any(Array), expect.any(Array)]);
});

describe('the trunk', () => {
  const run = (token: number, length: number) => new Array<number>(length).fill(token);

  test('is what most prompts share, if that is clearly more than all do', () => {
    const most = [1, ...run(2, 40)];
    expect(
      chooseTrunk([
        [...most, 3, 0],
        [...most, 4, 0],
        [1, 9, 9, 0],
      ]),
    ).toEqual(most);
    expect(
      chooseTrunk([
        [1, 2, 3, 0],
        [1, 2, 4, 0],
        [1, 9, 9, 0],
      ]),
    ).toEqual([1]);
  });

  test('leaves each prompt a token to be read at', () => {
    expect(
      chooseTrunk([
        [1, 2, 3],
        [1, 2, 3],
      ]),
    ).toEqual([1, 2]);
  });
});

test("a row's hidden states do not depend on its pack, or on what the run's prompts happen to share", async () => {
  const model = await chatModel(checkpoint, await build(checkpoint, 'float32'));
  const alike = prompts.map((_, i) => prompt(`Dear support team, about my order: ${i}`));
  const statesOf = async (asked: typeof prompts, typicalPrompts: typeof prompts) => {
    const blanksOf = (some: typeof prompts) => some.map(() => prompt('\uE000'));
    const results = await collect(
      model.states({
        ...request,
        prompts: asked,
        blanks: blanksOf(asked),
        typicalPrompts,
        typicalBlanks: blanksOf(typicalPrompts),
      }),
    );
    return results[0] as States;
  };
  const { states, scores } = await statesOf(alike, alike);
  expect((await statesOf([alike[0]!], prompts)).states).toEqual(states);
  expect(largestGap((await statesOf([alike[0]!], [])).states, [...states])).toBeLessThan(1e-3);
  expect(largestGap((await statesOf([alike[1]!], alike)).states, [...states])).toBeGreaterThan(0.01);
  const scored = (await collect(model.score({ ...request, prompts: [alike[0]!] })))[0] as States['scores'];
  // An answer that is too unlikely to finish has no score.
  const orFloor = (some: States['scores']) => some.map((score) => score ?? -1000);
  expect(largestGap(orFloor(scores), orFloor(scored))).toBeLessThan(1e-3);
});
