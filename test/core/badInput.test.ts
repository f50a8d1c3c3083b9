import { describe, expect, test } from 'vitest';
import { planned, promptText, reviews, type Setup } from '../support/prompts';

const body = (text: string, settings?: string): Setup => ({ prompt: promptText(settings, `user:\n${text}`) });
const setting = (text: string): Setup => ({ prompt: promptText(text) });
const withExamples = 'data: data.csv\nexamples: { from: data.csv, perLabel: 1 }';
const loop = (inside: string) => `{% for e in examples %}${inside}{% endfor %}{{ text }}`;

describe('stops with the place and the remedy', () => {
  test.each<[string, Setup, string]>([
    [
      'a misspelt variable',
      body('{{ txet }}'),
      'p.prompty:8:4: Unknown variable "txet". Did you mean "text"?',
    ],
    [
      'one in a branch not taken',
      body('{{ text }}{% if false %}{{ nope }}{% endif %}'),
      'p.prompty:8:28: Unknown variable "nope"',
    ],
    [
      'a misspelt row field',
      body('{{ row["txt"] }}'),
      'p.prompty:8:8: data.csv has no column "txt". Did you mean "text"?',
    ],
    ['a misspelt example field', body(loop('{{ e.expectd }}'), withExamples), 'Did you mean "expected"?'],
    [
      'a misspelt loop field',
      body('{% for l in labels %}{{ loop.indx }}{% endfor %}'),
      'Did you mean "index"?',
    ],
    ['examples without their setting', body(loop('')), 'Add the examples setting'],
    [
      'a misspelt column',
      setting('data: { file: data.csv, label: lable }'),
      'p.prompty:5:36: data.csv has no column "lable". Did you mean "label"?',
    ],
    [
      'a misspelt setting',
      setting('data: data.csv\nlables: [a]'),
      'p.prompty:6:5: Unknown setting "lables". Did you mean "labels"?',
    ],
    [
      'a misspelt nested setting',
      setting('data: { fiel: data.csv }'),
      'p.prompty:5:13: Unknown setting "fiel". Did you mean "file"?',
    ],
    ['a misspelt flag setting', { set: ['data.limt=2'] }, 'Unknown setting "limt". Did you mean "limit"?'],
    [
      'a misspelt choice',
      { set: ['model.weights=int88'] },
      'model.weights cannot be "int88". Did you mean "int8"?',
    ],
    [
      'a setting of the wrong kind',
      setting('data: { file: data.csv, limit: many }'),
      'p.prompty:5:36: data.limit must be a whole number',
    ],
    [
      'a setting indented too little',
      { prompt: promptText().replace('\n---\nuser', '\n  labels: [a]\n---\nuser') },
      'p.prompty:6:3: "labels" is beside "assay"',
    ],
    ['no data', { prompt: '---\nmodel: a/b\n---\n{{ text }}' }, 'p.prompty:1:1: data is missing'],
    ['no model', { set: ['model=null'] }, 'No model is named'],
    [
      'a model that is no id or folder',
      { prompt: promptText(undefined, undefined, './gone') },
      'p.prompty:2:8: The model "./gone" is neither',
    ],
    [
      'a missing file',
      setting('data: date.csv'),
      'p.prompty:5:11: There is no file date.csv. Did you mean "data.csv"?',
    ],
    ['no rows', { data: 'text,label\n' }, 'p.prompty:5:11: data.csv has no rows'],
    ['an empty file', { data: '' }, 'data.csv has no rows'],
    ['no gold', { data: 'text,label\na,\nb, \n' }, 'No row of data.csv has a gold label'],
    [
      'gold that is no label',
      { ...setting('data: data.csv\nlabels: [good, bad]'), data: `${reviews}"x\ny",bad\nz,god\n` },
      'data.csv:8:1: The gold value "god" is not a label. Did you mean "good"?',
    ],
    [
      'a repeated id',
      { ...setting('data: { file: data.csv, id: text }'), data: `${reviews}loved it,bad\n` },
      'data.csv:6:1: The id column "text" repeats "loved it" from line 4',
    ],
    [
      'two labels with one answer',
      setting('data: data.csv\nlabels: { good: A, bad: A }'),
      'p.prompty:6:24: The labels "good" and "bad" share the answer "A"',
    ],
    [
      'a positive that is no label',
      setting('data: data.csv\npositive: god'),
      'p.prompty:6:15: "god" is not a label. Did you mean "good"?',
    ],
    [
      'too few examples',
      { ...body(loop('{{ e.text }}'), withExamples), set: ['examples.perLabel=3'] },
      'There are 2 distinct examples of "bad", not 3, in data.csv',
    ],
    [
      'a pattern that is none',
      setting('data: data.csv\nanswer: { pattern: "(a" }'),
      'p.prompty:6:24: answer.pattern is not a regular expression',
    ],
    [
      'a vote at temperature 0',
      { set: ['answer={ samples: 5, temperature: 0 }'] },
      'every sample is the same',
    ],
    [
      'calibrating generated text',
      { set: ['answer={ maxTokens: 5, calibrate: batch }'] },
      'Calibration needs scores',
    ],
    ['an unparsed that is no label', { set: ['answer.unparsed=god'] }, 'Did you mean "good"?'],
    [
      'one row in a list prompt',
      { set: ['answer.rowsPerRequest=5'] },
      'p.prompty:8:4: With answer.rowsPerRequest',
    ],
    [
      'rows without their setting',
      body('{% for r in rows %}{{ r.text }}{% endfor %}'),
      'set answer.rowsPerRequest',
    ],
    [
      'scoring on a server',
      { set: ['model.url=http://localhost/v1', 'answer.mode=score'] },
      'A server cannot score',
    ],
    [
      'an address that is none',
      { set: ['model.url=localhost:8000'] },
      'model.url must be an http or https address',
    ],
    [
      'weights for a server',
      { set: ['model.url=http://localhost/v1', 'model.weights=int4'] },
      'model.weights is not a setting of a server',
    ],
    ['a single label', { data: 'text,label\na,x\nb,x\n' }, 'With one label'],
    ['a prompt that ignores the row', body('Hello'), 'reads nothing from the row'],
    [
      'a prompt that answers itself',
      body('{{ text }}\nassistant:\nSure'),
      'p.prompty:10:1: The prompt ends with an assistant turn',
    ],
    [
      'an environment variable',
      {
        prompt: promptText(undefined, '{{ key }}{{ text }}').replace(
          'metadata',
          'inputs:\n  key: ${env:HOME}\nmetadata',
        ),
      },
      'reads no environment variable into a prompt',
    ],
  ])('%s', async (_, setup, expected) => {
    const { plans, messages } = await planned(setup);
    expect(plans).toEqual([]);
    expect(messages[0]).toContain(expected);
  });
});

describe("the judged row's gold cannot reach the prompt", () => {
  test.each<[Setup, string]>([
    [body('{{ label }}'), 'gold column'],
    [body('{{ LABEL | default("") }}'), 'gold column'],
    [body('{{ row.label }}'), 'gold column'],
    [body('{{ (row or 1)["Label"] }}'), 'gold column'],
    [body('{% if label == "good" %}!{% endif %}{{ text }}'), 'gold column'],
    [body('{{ hint }}', 'data: { file: data.csv, inputs: { hint: label } }'), 'gold column'],
    [body('{{ row }}'), 'cannot be used whole'],
    [body('{% for r in [row] %}{{ r.label }}{% endfor %}'), 'cannot be used whole'],
    [body('{% for c in ["label"] %}{{ row[c] }}{% endfor %}'), 'Write the name itself'],
    [
      { ...body('{% for r in rows %}{{ r.label }}{% endfor %}'), set: ['answer.rowsPerRequest=2'] },
      'gold column',
    ],
    [{ set: ['model={ column: label }'] }, 'gold column'],
  ])('case %#', async (setup, expected) => {
    const { plans, messages } = await planned(setup);
    expect(plans).toEqual([]);
    expect(messages[0]).toContain(expected);
  });

  test("but a loop variable of that name, and an example's gold, are not it", async () => {
    const text = `{% for label in labels %}{{ label }}{% endfor %}${loop('{{ e.label }}')}`;
    expect((await planned(body(text, withExamples))).plans).toHaveLength(1);
  });
});

test('warnings do not stop a run', async () => {
  const { plans, messages } = await planned(
    body('{{ text }}{{ note | default("") }}', `${withExamples}\nlabels: [good, bad, odd]`),
  );
  expect(plans).toHaveLength(1);
  expect(messages).toEqual([
    expect.stringContaining('warning: Unknown variable "note"'),
    expect.stringContaining('warning: The template does not use the examples'),
    expect.stringContaining('warning: No row of data.csv has the label "odd"'),
  ]);
});
