import { beforeAll, expect, test } from 'vitest';
import { pickToken } from '../../src/engine/decoding/generation';
import type { ChatModel, GenerateRequest, Reply } from '../../src/engine/models/chatModel';
import { alteredCheckpoint } from '../support/alteredCheckpoint';
import { build, chatModel, collect, decoderCases, referenceModel } from '../support/reference';

const checkpoint = referenceModel('llama');
const cases = decoderCases('llama');
const prompts = cases.map(({ messages }) => messages);
let built: string;

beforeAll(async () => {
  built = await build(checkpoint, 'int8');
});

async function replies(model: ChatModel, change: Partial<GenerateRequest>) {
  const request = {
    prompts,
    typicalPrompts: prompts,
    maxTokens: 12,
    temperature: 1,
    seed: 0,
    samples: [0, 1, 2],
    ...change,
  };
  return (await collect(model.generate(request))) as Reply[][];
}

test('samples differ from each other and by seed, and each repeats whatever is drawn with it', async () => {
  const model = await chatModel(checkpoint, built);
  const together = await replies(model, {});
  expect(new Set(together.flat().map(({ tokens }) => tokens.join())).size).toBe(9);
  expect(await replies(model, { seed: 1 })).not.toEqual(together);
  expect(await replies(model, { prompts: [prompts[1]!], samples: [2] })).toEqual([[together[1]![2]]]);
});

test("samples share their row's prompt", async () => {
  const model = await chatModel(checkpoint, built);
  await replies(model, {
    prompts: [prompts[2]!],
    typicalPrompts: [],
    maxTokens: 3,
    samples: [0, 1, 2, 3, 4],
  });
  expect(model.backend.computedTokens).toBeLessThanOrEqual(cases[2]!.ids.length + 5 * 2);
});

test.each([
  ['config.json', (id: number) => id],
  ['generation_config.json', (id: number) => [257, id]],
])('a reply stops at an end token from %s, and otherwise says that it was cut off', async (file, listing) => {
  const { greedy } = cases[0]!;
  const altered = alteredCheckpoint('llama', { [file]: { eos_token_id: listing(greedy[3]!) } });
  const model = await chatModel(altered, await build(altered, 'float32'));
  const first = async (maxTokens: number) =>
    (await replies(model, { temperature: 0, samples: [0], maxTokens }))[0]![0];
  expect(await first(8)).toMatchObject({ tokens: greedy.slice(0, 3), isCutOff: false });
  expect(await first(2)).toMatchObject({ tokens: greedy.slice(0, 2), isCutOff: true });
});

test("tokens become text again, control tokens included, and the tokenizer's end token counts", async () => {
  const { tokenizer } = await chatModel(checkpoint, built);
  expect(tokenizer.decode([260, ...tokenizer.encodeText('café , 好')])).toBe('<|user|>café , 好');
  expect([...tokenizer.endTokens].sort()).toEqual([257, 262]);
});

test('a token is drawn as often as its probability, sharpened by a low temperature', () => {
  const logProbabilities = Float32Array.from([0.25, 0, 0.75], Math.log);
  const share = (temperature: number) =>
    Array.from({ length: 1000 }, (_, i) => pickToken(logProbabilities, temperature, (i + 0.5) / 1000)).filter(
      (token) => token === 2,
    ).length;
  expect([share(1), share(0.5), share(0)]).toEqual([750, 900, 1000]);
});
