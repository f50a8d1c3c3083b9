import { expect, test } from 'vitest';
import type { Reply } from '../../src/engine/models/chatModel';
import { chatTokenizerIn } from '../../src/engine/text/folderVocabulary';
import { countTokens } from '../../src/engine/models/tokenCounts';
import { alteredCheckpoint } from '../support/alteredCheckpoint';
import { build, chatModel, collect } from '../support/reference';

const turns = '{% for m in messages %}{{ m.role }}:{{ m.content }};{% endfor %}';
const asking = (ending: string) => `{% if add_generation_prompt %}assistant:${ending}{% endif %}`;
const templates = {
  plain: turns + asking(''),
  opens: turns + asking('{{ "<think>\\n" }}'),
  opensInBrackets: turns + asking('[THINK]'),
  switches: turns + asking('{% if enable_thinking is false %}<think></think>{% endif %}'),
  switchesOnRequest: `{% if thinking %}Use <think>.{% endif %}${turns}${asking('')}`,
  leavesItToTheModel: turns.replace('m.content', 'm.content.split("</think>")[-1]') + asking(''),
  readsSystemTurn:
    '{% set on = "/think" in messages[0].content or ("/no_think" not in messages[0].content and enable_thinking is not false) %}' +
    turns.replace('m.content', 'm.content.replace("/no_think", "").replace("/think", "") | trim') +
    asking('{% if not on %}<think></think>{% endif %}'),
};
type TemplateName = keyof typeof templates;

const checkpointWith = (chat_template: string) =>
  alteredCheckpoint('llama', { 'tokenizer_config.json': { chat_template } });
const hi = [{ role: 'user', content: 'hi' }];
const withSystem = (content: string) => [{ role: 'system', content }, ...hi];
const empty = '<think>\n\n</think>\n\n';

function textsOf(name: TemplateName) {
  const tokenizer = chatTokenizerIn(checkpointWith(templates[name]));
  return {
    generating: (thinking: boolean | undefined, messages = hi) =>
      tokenizer.decode(tokenizer.encodeForReply(messages, thinking).prompt),
    scoring: (messages = hi) => tokenizer.decode(tokenizer.encodeForAnswers(messages, ['yes']).prompt),
  };
}

test.each<[TemplateName, boolean | undefined, string]>([
  ['plain', false, 'user:hi;assistant:'],
  ['opens', undefined, 'user:hi;assistant:<think>\n'],
  ['opens', true, 'user:hi;assistant:<think>\n'],
  ['opens', false, `user:hi;assistant:${empty}`],
  ['opensInBrackets', false, 'user:hi;assistant:[THINK]\n\n[/THINK]\n\n'],
  ['switches', undefined, 'user:hi;assistant:'],
  ['switches', true, 'user:hi;assistant:'],
  ['switches', false, 'user:hi;assistant:<think></think>'],
  ['switchesOnRequest', undefined, 'user:hi;assistant:'],
  ['switchesOnRequest', true, 'Use <think>.user:hi;assistant:'],
  ['switchesOnRequest', false, 'user:hi;assistant:'],
  ['leavesItToTheModel', true, 'user:hi;assistant:<think>\n'],
  ['leavesItToTheModel', false, `user:hi;assistant:${empty}`],
])('the template that %s, with thinking %s, gives %j', (name, thinking, text) => {
  expect(textsOf(name).generating(thinking)).toBe(text);
});

test('thinking that cannot be switched on stops the run', () => {
  expect(() => textsOf('plain').generating(true)).toThrow(/has no thinking to switch on/);
  expect(() => textsOf('readsSystemTurn').generating(true, withSystem('/no_think'))).toThrow(
    /switches thinking off for this prompt/,
  );
});

test('a switch in a system turn works, and scoring has thinking off whatever it says', () => {
  const { generating, scoring } = textsOf('readsSystemTurn');
  const [on, off] = [withSystem('Sort it. /think'), withSystem('Sort it.\n/no_think')];
  const thinks = 'system:Sort it.;user:hi;assistant:';
  expect([generating(undefined, on), generating(true, on)]).toEqual([thinks, thinks]);
  for (const text of [generating(undefined, off), generating(false, on), scoring(on), scoring(off)])
    expect(text).toBe(`${thinks}<think></think>`);
});

test('a turn that is left out is noticed even if its text appears elsewhere', () => {
  const template = turns.replace('in messages', 'in messages if m.role != "system"');
  expect(() => chatTokenizerIn(checkpointWith(template)).encodeChat(withSystem('hi'))).toThrow(
    /leaves out the text of a system turn/,
  );
});

test('a reply that begins inside the thinking has its opening tag, also while it is written', async () => {
  const checkpoint = checkpointWith(templates.opens);
  const model = await chatModel(checkpoint, await build(checkpoint, 'float32'));
  const request = { prompts: [hi], typicalPrompts: [], maxTokens: 3, temperature: 0, seed: 0, samples: [0] };
  const replyWith = async (thinking?: boolean) =>
    ((await collect(model.generate({ ...request, thinking }))) as Reply[][])[0]![0]!;
  const [thought, direct] = [await replyWith(), await replyWith(false)];
  expect(thought.text).toBe(`<think>\n${model.tokenizer.decode(thought.tokens)}`);
  expect(direct.text).toBe(model.tokenizer.decode(direct.tokens));

  const written: string[] = [];
  for await (const update of model.generate({ ...request, streams: true }))
    if ('results' in update) written.push(...(update.written ?? []));
  expect(written.at(-1)).toBe(thought.text);
});

test("the editor's count follows answer.thinking", async () => {
  const request = { checkpoint: checkpointWith(templates.switches), prompts: [hi], inputs: [], texts: [] };
  const lengthWith = async (thinking: boolean) =>
    (await countTokens({ ...request, answers: [], maxTokens: 5, thinking })).prompts[0]!;
  // This tokenizer has a token for each byte.
  expect((await lengthWith(false)) - (await lengthWith(true))).toBe('<think></think>'.length);
});
