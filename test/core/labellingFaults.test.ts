import { expect, test } from 'vitest';
import { planLabelling } from '../../src/core/labelling/planLabelling';
import { messagesFor } from '../../src/core/prompt/boundPrompt';
import { diskFiles } from '../../src/node/files';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

const own = ['a', 'b'].map((label) => JSON.stringify({ text: label, note: '', tags: [['x', 'y']], label }));
const loop = 'user:\n{{ text }}{% for key, value in tags %}{{ key }}{% endfor %}';

async function render(rows: object[], body = loop) {
  const folder = scratchFolder({
    'own.jsonl': own.join('\n'),
    'new.jsonl': rows.map((row) => JSON.stringify(row)).join('\n'),
  });
  const text = promptText('data: { file: own.jsonl, inputs: { extra: note } }', body);
  const input = { file: `${folder}/p.prompty`, text, overrides: [] };
  const [plan] = (await planLabelling(input, 'new.jsonl', diskFiles(folder))).plans;
  return plan.rows.map((row) => messagesFor(plan.prompt, row));
}

const sound = { text: 't', note: '', tags: [['x', 'y']] };

test.each([
  [
    'a column that a setting names',
    [{ text: 't', tags: [] }],
    /new\.jsonl:1:1: This file does not fit line 5 /,
  ],
  ['a column that is no list', [{ ...sound, tags: 'x' }], /new\.jsonl:1:1: This file does not fit line 8 /],
  ['one row', [sound, { ...sound, tags: [3] }], /new\.jsonl:2:1: This row does not fit line 8 of p\.prompty/],
])('a fault in the file being labelled points at that file: %s', async (_, rows, message) => {
  await expect(render(rows)).rejects.toThrow(message);
});

test('a template that fails on its own data too is still the one at fault', async () => {
  await expect(render([sound], 'user:\n{% if text > 2 %}big{% endif %}')).rejects.toThrow(/p\.prompty:8:/);
});
