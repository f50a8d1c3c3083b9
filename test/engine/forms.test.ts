import { beforeAll, describe, expect, test } from 'vitest';
import { fillForm, type FormField } from '../../src/engine/decoding/form';
import type { ChatModel, Reply } from '../../src/engine/models/chatModel';
import type { ChatMessage } from '../../src/engine/text/chatFormat';
import { build, chatModel, collect, decoderCases, largestGap, referenceModel } from '../support/reference';

const form: FormField[] = [
  { name: 'why "so"' },
  { name: 'team', choices: ['"tech"', '"tech support"', '"é \\"q\\""'] },
  { name: 'stars', choices: ['1', '10', '1.5'] },
  { name: 'tags', choices: ['"a"', '"ab"', '"c"'], isList: true },
  { name: 'amount', isNumber: true },
  { name: 'only', choices: ['true'] },
  { name: 'order' },
];

function expectForm(text: string) {
  const reply = JSON.parse(text) as Record<string, unknown>;
  expect(Object.keys(reply)).toEqual(form.map(({ name }) => name));
  for (const { name, choices, isList, isNumber } of form) {
    const value = reply[name];
    if (!choices)
      expect(value === null || typeof value === (isNumber ? 'number' : 'string'), text).toBe(true);
    else {
      const items = [value].flat().map((item) => JSON.stringify(item));
      expect([Array.isArray(value), new Set(items).size]).toEqual([isList ?? false, items.length]);
      expect(choices).toEqual(expect.arrayContaining(items));
    }
  }
}

describe.each(['llama', 'qwen3', 'mistral'])('%s', (name) => {
  const prompts = decoderCases(name).map(({ messages }) => messages);
  let model: ChatModel;
  beforeAll(async () => {
    model = await chatModel(referenceModel(name), await build(referenceModel(name), 'float32'));
  });
  const scores = async (all: ChatMessage[][], answers: string[], leads?: string[]) =>
    (await collect(
      model.score({ prompts: all, typicalPrompts: all, answers, leads, negligible: 0 }),
    )) as number[][];
  const relative = (own: number[]) => own.map((score) => score - own[0]!);

  test('always writes JSON of the form, and the same whatever is written with it', async () => {
    const request = { typicalPrompts: prompts, form, maxTokens: 6, temperature: 2, seed: 0 };
    const replies = (await collect(
      model.generate({ ...request, prompts, samples: [0, 1, 2, 3] }),
    )) as Reply[][];
    expect(new Set(replies.flat().map(({ text }) => text)).size).toBeGreaterThan(6);
    for (const { text, probability } of replies.flat()) {
      expectForm(text);
      expect(probability! > 0 && probability! <= 1).toBe(true);
    }
    const [alone] = await collect(model.generate({ ...request, prompts: [prompts[1]!], samples: [2] }));
    expect(alone).toMatchObject([{ text: replies[1]![2]!.text }]);
  });

  test("takes a field's likeliest choice, with its share of the choices' probability", async () => {
    const { choices } = form[1]!;
    const texts = choices!.map((choice) => `{"team": ${choice}}`);
    const request = { prompts, typicalPrompts: [], form: [form[1]!], maxTokens: 1, temperature: 0, seed: 0 };
    const replies = (await collect(model.generate({ ...request, samples: [0] }))) as Reply[][];
    for (const [i, own] of (await scores(prompts, texts)).entries()) {
      const best = Math.max(...own);
      expect(replies[i]![0]).toMatchObject({
        text: texts[own.indexOf(best)],
        probability: expect.closeTo(
          1 / own.reduce((sum, score) => sum + Math.exp(score - best), 0),
          3,
        ) as number,
      });
    }
  });

  test('scores answers after leads as it does each whole text alone', async () => {
    const [leads, answers] = [
      ['joy:', 'joy and anger:', 'a:'],
      [' yes', ' Yes', ' no', ' not at all'],
    ];
    const together = await scores(prompts, answers, leads);
    for (const [i, lead] of leads.entries()) {
      const alone = [];
      for (const answer of answers) alone.push(await scores(prompts, [lead + answer]));
      for (const [row, own] of together.entries())
        expect(
          largestGap(relative(own.slice(4 * i, 4 * i + 4)), relative(alone.map((all) => all[row]![0]!))),
        ).toBeLessThan(2e-3);
    }
  });

  test('scores answers after a reply that has begun as it does each whole text', async () => {
    const [begun, answers] = ['It is glad.\n\n', [' good', ' bad', ' so so']];
    const prefilled = prompts.map((messages): ChatMessage[] => [
      ...messages,
      { role: 'assistant', content: begun },
    ]);
    const whole = await scores(
      prompts,
      answers.map((answer) => `${begun}Answer:${answer}`),
    );
    for (const [row, own] of (await scores(prefilled, answers, ['Answer:'])).entries())
      expect(largestGap(relative(own), relative(whole[row]!))).toBeLessThan(2e-3);
  });
});

/** The reply of a model that writes this text, a letter at a time, for as long as the form lets it. */
function heldTo(fields: FormField[], wanted: string, maxTokens = 50) {
  const codesOf = (text: string) => [...text].map((letter) => letter.charCodeAt(0));
  const steps = fillForm(fields, {
    encode: (texts) => texts.map(codesOf),
    decode: (tokens) => String.fromCharCode(...tokens),
    endTokens: new Set([0]),
    temperature: 0,
    maxTokens,
    random: () => 0,
  });
  const next = ({ length }: number[]) => new Float32Array(128).fill(-9).with(codesOf(wanted)[length] ?? 0, 0);
  for (let step = steps.next([]); ; step = steps.next(step.value.map(next))) if (step.done) return step.value;
}

test.each<[Omit<FormField, 'name'>, string, unknown]>([
  [{}, '"A-17"', 'A-17'],
  [{}, 'null', null],
  [{}, '""', ''],
  [{}, '"a, \\"b\\"} \\u00e9\\n"', 'a, "b"} é\n'],
  [{}, '"C:\\dir"', 'C:\\dir'],
  [{}, '"one\ntwo"', 'one'],
  [{ isNumber: true }, '-12.5', -12.5],
  [{ isNumber: true }, '"12"', 12],
  [{ isNumber: true }, '1e3', 1000],
  [{ isNumber: true }, 'null', null],
  [{ choices: ['1', '10'] }, '1', 1],
  [{ choices: ['1', '10'] }, '10', 10],
  [{ choices: ['"a"', '"b"'], isList: true }, '[]', []],
  [{ choices: ['"a"', '"b"'], isList: true }, '["b"]', ['b']],
  [{ choices: ['"a"', '"b"'], isList: true }, '["b", "a"]', ['b', 'a']],
])('in the field %j, a model that writes %j gives %j', (field, written, value) => {
  const { text, isCutOff } = heldTo([{ name: 'x', ...field }], `{"x": ${written}}`);
  expect([JSON.parse(text), isCutOff]).toEqual([{ x: value }, false]);
});

test('a form is closed when its tokens run out, even within an escape', () => {
  const { text, isCutOff } = heldTo([{ name: 'x' }, { name: 'y', choices: ['1'] }], '{"x": "ab\\"c"}', 3);
  expect([JSON.parse(text), isCutOff]).toEqual([{ x: 'ab\\', y: 1 }, true]);
});

test('a first field that runs on does not turn a later value into none', () => {
  const { text } = heldTo([{ name: 'why' }, { name: 'x' }], '{"why": "abcdef", "x": "AB"}', 6);
  expect((JSON.parse(text) as { x?: string }).x).not.toBe('');
});
