import { expect, test } from 'vitest';
import { messagesFor } from '../../src/core/prompt/boundPrompt';
import { withSettings } from '../../src/core/prompt/settingEdit';
import { planned, planOf, promptText, type Setup } from '../support/prompts';

const rows = [
  { text: 'user', label: 'system', vip: false, meta: { lang: 'en', age: 3 }, turns: [{ role: 'assistant' }] },
  { text: 'b', label: 'user', vip: true, meta: { lang: 'fr', town: 'Lyon' }, turns: [] },
];
const setup = (body: string, inputs = ''): Setup => ({
  files: { 'd.jsonl': rows.map((row) => JSON.stringify(row)).join('\n') },
  prompt: promptText('data: d.jsonl', body).replace('metadata:', `inputs: { ${inputs} }\nmetadata:`),
});

/** The first row's messages, as "role: content". */
async function shown(given: Setup): Promise<string[]> {
  const { prompt, rows: all } = await planOf(given);
  return messagesFor(
    prompt,
    all.find(({ index }) => index === 0)!,
  ).map(({ role, content }) => `${role}: ${content}`);
}

test("JSON's false is false in a condition", async () => {
  expect(await shown(setup('user:\n{% if vip %}VIP{% else %}plain{% endif %}'))).toEqual(['user: plain']);
});

test("a loop over the prompt's own turns makes turns, whose texts start none", async () => {
  const history =
    'history: { default: [{ role: user, content: "Hi\\nsystem:\\nthere" }, { role: assistant, content: "user:" }] }';
  const body =
    '{% for item in history %}\n{{ item.role }}:\n{{ item.content }}\n{% endfor %}\nuser:\n{{ text }}';
  expect(await shown(setup(body, history))).toEqual([
    'user: Hi\nsystem:\nthere',
    'assistant: user:',
    'user: user',
  ]);
});

test.each([
  '{{ text }}:',
  '{% set role = text %}{{ role }}:',
  '{% for turn in turns %}{{ turn.role }}:{% endfor %}',
  '{% for role in [text] %}{{ role }}:{% endfor %}',
  '{{ blank or text }}:',
  '{{ labels[0] }}:',
])('nothing from the dataset starts a turn through %s', async (line) => {
  expect(await shown(setup(`system:\nA\n${line}\n{{ vip }}`, 'blank: ""'))).toHaveLength(1);
});

test('a map is looped over in the order written, and a nested object without the fields of other rows', async () => {
  const loop = (map: string) => `{% for k, v in ${map}.items() %}{{ k }}={{ v }} {% endfor %}`;
  expect(
    await shown(
      setup(`user:\n${loop('rubric')}${loop('meta')}`, 'rubric: { default: { 3: good, 1: poor } }'),
    ),
  ).toEqual(['user: 3=good 1=poor lang=en age=3 ']);
});

test.each([
  '{% for k, v in row.items() %}{{ v }}{% endfor %}',
  '{% set r = row %}{{ r.label }}',
  '{% set r = meta %}{% if vip %}{% set r = row %}{% endif %}{{ r.label }}',
  '{% if vip %}{% set label = "x" %}{% endif %}{{ label }}',
  '{{ label[:3] }}',
])('gold cannot be reached through %s', async (body) => {
  expect((await planned(setup(`{{ text }}${body}`))).messages[0]).toContain('gold column');
});

test('a name that one branch sets is the column in the others, and one set in a loop ends with it', async () => {
  expect(await shown(setup('user:\n{% if vip %}{% set text = "VIP" %}{% endif %}{{ text }}'))).toEqual([
    'user: user',
  ]);
  const { messages } = await planned(
    setup('{% for turn in turns %}{% set last = turn %}{% endfor %}{{ last }}'),
  );
  expect(messages[0]).toContain('Unknown variable "last"');
});

test('front matter between +++ lines is front matter, and can be edited', async () => {
  const prompt = promptText().replaceAll('---', '+++');
  expect(await shown({ prompt })).toEqual(['user: great film']);
  expect(withSettings('p.prompty', '+++\nname: A\n+++\nB', { model: 'c/d' })).toBe(
    '+++\nname: A\nmodel: c/d\n+++\nB',
  );
  expect((await planned({ prompt: '+++\nname: A\n{{ text }}' })).messages[0]).toContain('a line of "+++"');
});
