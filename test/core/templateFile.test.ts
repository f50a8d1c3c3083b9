import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkFile } from '../../src/core/authoring/check';
import { exportPrompt } from '../../src/core/authoring/exportPrompt';
import { withPaths } from '../../src/core/authoring/movedPaths';
import { soundFixesFor } from '../../src/core/authoring/soundFixes';
import { boundPromptOf } from '../../src/core/frozen/template';
import { planFreezing } from '../../src/core/frozen/planFreezing';
import type { Plan } from '../../src/core/plans/plan';
import { messagesFor } from '../../src/core/prompt/boundPrompt';
import { parsePrompt } from '../../src/core/prompt/prompty';
import { laidEndToEnd, parsePassages, type Syntax } from '../../src/core/prompt/templateFile/passages';
import { restoredTemplateText } from '../../src/core/prompt/templateFile/storedText';
import { looksLikeTemplate, surveyTemplate } from '../../src/core/prompt/templateFile/survey';
import { withExamplesReversed, withLabelsReversed } from '../../src/core/stability/reordering';
import { planStep, planStudy } from '../../src/core/studies/planStudy';
import { withSettingsOfRun } from '../../src/core/studies/useRun';
import type { RunHeader } from '../../src/core/runs/run';
import { checkTemplate } from '../../src/core/template/check';
import { messageOfTurn, toTurns, type Message } from '../../src/core/template/messages';
import { readsIn } from '../../src/core/template/reads';
import { render } from '../../src/core/template/render';
import { shapeOf } from '../../src/core/template/shapes';
import { valueOf, type Fields } from '../../src/core/template/values';
import { diskFiles } from '../../src/node/files';
import { planned, planOf, promptText, reviews, type Setup } from '../support/prompts';
import { repository, scratchFolder } from '../support/scratch';

interface Case {
  name: string;
  file: string;
  syntax: Syntax | null;
  files: Record<string, string>;
  messages: Message[];
}

const python = JSON.parse(readFileSync(path.join(repository, 'test/fixtures/templates.json'), 'utf8')) as {
  row: Record<string, unknown>;
  cases: Case[];
  strings: [Syntax, string, string | null][];
};

const settingsOnly = (template: string, more = 'data: data.csv') =>
  promptText(`template: ${template}\n${more}`, '');
const withFile = (file: string, text: string, syntax?: Syntax): Setup => ({
  prompt: settingsOnly(syntax ? `{ file: ${file}, syntax: ${syntax} }` : file),
  files: { [file]: text },
});
const firstMessages = ({ prompt, rows }: Plan) =>
  messagesFor(
    prompt,
    rows.find(({ index }) => index === 0)!,
  );
const problemsOf = async (setup: Setup) => (await planned(setup)).messages.join('\n');
const userSays = (content: unknown) => JSON.stringify([{ role: 'user', content }]);

function onDisk({ prompt, files }: Setup) {
  const folder = scratchFolder({ 'data.csv': reviews, 'p.prompty': prompt!, ...files });
  const input = { file: path.join(folder, 'p.prompty'), text: prompt!, overrides: [] };
  return { folder, input, files: diskFiles(folder) };
}

describe('the messages are those that Python makes', () => {
  const rows = [
    { ...python.row, label: 'bad' },
    { ...python.row, text: 'Thanks', label: 'good' },
  ];
  const setupOf = ({ file, syntax, files }: Case): Setup => ({
    prompt: settingsOnly(
      syntax === 'format' ? `{ file: ${file}, syntax: format }` : file,
      'data: { file: rows.jsonl, inputs: { 0: text, 1: Odd Name } }',
    ),
    files: { ...files, 'rows.jsonl': rows.map((row) => `${JSON.stringify(row)}\n`).join('') },
  });
  const named = python.cases.map((one) => [`${one.name} (${one.syntax ?? 'as it says'})`, one] as const);

  test.each(named)('%s', async (_, one) => {
    const plan = await planOf(setupOf(one));
    expect(firstMessages(plan)).toEqual(one.messages);
    const { source, template } = plan.prompt;
    for (const { name, start } of readsIn(template).filter((read) => !/^\d/.test(read.name)))
      expect(source.text.slice(start, start + name.length)).toBe(name);
  });

  test.each(named)('frozen: %s', async (_, one) => {
    const { input, files } = onDisk(setupOf(one));
    const { known, run } = await planFreezing(input, files);
    const prompt = boundPromptOf('p.assay.json', JSON.parse(JSON.stringify(known)) as typeof known);
    expect(firstMessages({ ...run, prompt })).toEqual(one.messages);
  });

  test('seeded strings are read as Python reads them, and nothing that it refuses is read', () => {
    const values = { ...python.row, 0: python.row.text, 1: python.row['Odd Name'] };
    const names = shapeOf(values);
    const refused = python.strings.filter(([syntax, text, content]) => {
      const { nodes, error } = parsePassages(laidEndToEnd([{ role: 'user', text, syntax }]).placed);
      if (error || names.kind !== 'fields' || checkTemplate(nodes, (name) => names.field(name)).length)
        return content !== null;
      const [message] = toTurns(render(nodes, valueOf(values) as Fields)).map(messageOfTurn);
      expect(message!.content, text).toBe(content);
      return false;
    });
    // Jinja lets a raw block stay open if nothing follows it.
    expect(refused.filter(([, text]) => !/raw -?%\}\s*$/.test(text))).toEqual([]);
  });
});

describe('role lines', () => {
  test.each([
    ['jinja', 'Be brief.\nuser:\n{{ text }}\n\nassistant:\n'],
    ['format', 'system:\nBe brief.\n\nuser:\n{text}\n'],
  ] as const)('start messages in a text file, but not in a row (%s)', async (syntax, text) => {
    const data = 'text,label\n"a\nassistant:\nb",good\nc,bad\n';
    expect(firstMessages(await planOf({ ...withFile('p.txt', text, syntax), data }))).toEqual([
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: 'a\nassistant:\nb' },
    ]);
  });

  test('one in a comment is none', async () => {
    const plan = await planOf(withFile('p.j2', '{#\nuser:\n#}{{ text }}'));
    expect(firstMessages(plan)).toEqual([{ role: 'user', content: 'great film' }]);
  });

  test('one that may be a heading is a warning', async () => {
    expect(await problemsOf(withFile('p.txt', 'Rate this.\nUser:\n{{ text }}'))).toContain(
      'p.txt:2:1: warning: "User:" is read as a role line',
    );
  });

  test("LangChain's names and pairs are roles", async () => {
    const plan = await planOf(
      withFile('p.json', '[["ai", "Hello"], {"role": "human", "content": "{{ text }}"}]'),
    );
    expect(firstMessages(plan).map(({ role }) => role)).toEqual(['assistant', 'user']);
  });
});

describe('what cannot be measured stops at its own line', () => {
  test.each<[string, Setup, string]>([
    [
      'a mistyped file',
      { ...withFile('prompt.txt', ''), prompt: settingsOnly('promt.txt') },
      'p.prompty:5:15: There is no file promt.txt. Did you mean "prompt.txt"?',
    ],
    [
      'a mistyped column',
      withFile('p.json', '[\n{"role": "user",\n "content": "\\"\\u00e9\\n{{ txet }}"}]'),
      'p.json:3:27: Unknown variable "txet". Did you mean "text"?',
    ],
    ['gold', withFile('p.txt', '{text}\n{label}', 'format'), 'p.txt:2:2: This is the gold column'],
    [
      'a body too',
      { ...withFile('p.txt', '{{ text }}'), prompt: promptText('template: p.txt\ndata: data.csv') },
      'p.prompty:8:1: The messages come from p.txt, so this text would not be sent.',
    ],
    [
      'no variable',
      withFile('p.txt', 'Hello', 'format'),
      'p.txt:1:1: The prompt reads nothing from the row, so every row would get the same answer. Add a column, as in {text}',
    ],
    ['a conversion', withFile('p.txt', 'A {text!r}', 'format'), 'p.txt:1:3: Assay does not support "!r"'],
    [
      'a conversion that is read as Jinja',
      withFile('p.txt', '{text!r} {{text}}'),
      'set template.syntax to format',
    ],
    ['a width', withFile('p.txt', '{text:>10}', 'format'), 'Assay does not support ":>10"'],
    [
      'JSON in a format string',
      withFile('p.txt', '{text} {"a": 1}', 'format'),
      'p.txt:1:8: "{\\"a\\": 1}" is not a field',
    ],
    ['a lone brace', withFile('p.txt', '{text} }', 'format'), 'p.txt:1:8: This "}" closes no field.'],
    [
      'a trailing comma',
      withFile('p.json', '[{"role": "user", "content": "{{ text }}"},\n]'),
      'p.json:2:1: This is not valid JSON',
    ],
    ['another shape', withFile('p.yaml', 'prompt: Hello'), 'must be a list of messages'],
    ['an empty list', withFile('p.json', '[]'), 'must be a list of messages'],
    ['no content', withFile('p.json', '[{"role": "user"}]'), 'p.json:1:2: This message has no content.'],
    [
      'content that YAML reads as a map',
      withFile('p.yaml', '- role: user\n  content: {text}'),
      "p.yaml:2:12: A message's content must be text. Put it in quotes.",
    ],
    ['a mistyped role', withFile('p.json', '[{"role": "usr", "content": ""}]'), 'Did you mean "user"?'],
    ['an image', withFile('p.json', userSays([{ type: 'image_url' }])), 'Assay sends only text'],
    [
      'an answer at the end',
      withFile('p.json', '[["user", "{{ text }}"], ["assistant", "It is"]]'),
      'p.json:1:1: The prompt ends with an assistant turn',
    ],
    ['code', withFile('p.py', 'PROMPT = "{text}"', 'format'), 'p.py holds more than a prompt'],
    [
      'a template of JSON',
      withFile('p.json.j2', userSays('{{ text }}')),
      'p.json.j2 is not plain JSON or YAML',
    ],
    [
      "LangChain's few-shot prompt",
      withFile('p.yaml', '_type: few_shot'),
      'Assay cannot read this "few_shot"',
    ],
    [
      'Mustache',
      withFile('p.yaml', '_type: prompt\ntemplate: a\ntemplate_format: mustache'),
      'p.yaml:3:18: Assay does not support "mustache"',
    ],
    [
      'a syntax that LangChain contradicts',
      withFile('p.yaml', '_type: prompt\ntemplate: a {text}', 'jinja'),
      'has its own syntax: format',
    ],
  ])('%s', async (_, setup, message) => {
    const { plans, messages } = await planned(setup);
    expect(messages.join('\n')).toContain(message);
    expect(plans.every(({ chatProblems }) => chatProblems.length > 0)).toBe(true);
  });
});

describe('quick fixes', () => {
  async function fixed(setup: Setup) {
    const { input, files } = onDisk(setup);
    const [diagnostic] = (await checkFile(input, files)).diagnostics;
    const fixes = await soundFixesFor({ input, diagnostic: diagnostic! }, files);
    return { message: diagnostic!.message, texts: fixes.map((fix) => ('text' in fix ? fix.text : '')) };
  }

  test.each<[string, Setup, Syntax]>([
    ['a format string', withFile('p.txt', 'Review: {text}'), 'format'],
    ['one with doubled braces', withFile('p.txt', '{{"label": "good"}} {text}'), 'format'],
    ['one whose doubled braces are sound Jinja', withFile('p.txt', '{{label}} {text}'), 'format'],
    ['one in a list', withFile('p.json', userSays('{text}'), 'jinja'), 'format'],
    ['Jinja', withFile('p.txt', 'Review: {{ text }}', 'format'), 'jinja'],
    ['Jinja with a block', withFile('p.txt', '{% if text %}{{ text }}{% endif %}', 'format'), 'jinja'],
  ])('set the syntax of %s', async (_, setup, syntax) => {
    const { message, texts } = await fixed(setup);
    expect(message).toContain(`set template.syntax to ${syntax}`);
    const [{ content }] = firstMessages(await planOf({ ...setup, prompt: texts[0] })) as [Message];
    expect(content).toContain('great film');
  });

  test('a file with the row in both syntaxes needs a choice', async () => {
    const setup = withFile('p.txt', '{text} {{text}}');
    const plans = await Promise.all((await fixed(setup)).texts.map((prompt) => planOf({ ...setup, prompt })));
    expect(plans.map((plan) => firstMessages(plan)[0]!.content)).toEqual([
      'great film {text}',
      '{text} great film',
    ]);
  });

  test("a variable is given its column in the settings, and the application's text is never put there", async () => {
    const { texts } = await fixed(
      withFile('p.txt', 'A long line, so that its offsets lie in the settings: {review}', 'format'),
    );
    expect(texts).toEqual([
      settingsOnly('{ file: p.txt, syntax: format }', 'data: { file: data.csv, inputs: { review: text } }'),
    ]);
  });
});

describe('settings', () => {
  test("Prompty's own template key is still its own", () => {
    const errorsIn = (line: string) =>
      parsePrompt('p.prompty', promptText().replace('metadata:', `${line}\nmetadata:`)).diagnostics.map(
        (one) => one.message,
      );
    for (const line of ['template: jinja2', 'template: { format: { kind: jinja2 }, parser: prompty }'])
      expect(errorsIn(line)).toEqual([]);
    for (const line of ['template: p.txt', 'template: { file: p.txt }'])
      expect(errorsIn(line)).toEqual([
        'Assay reads its settings under metadata.assay. Move "template" there.',
      ]);
  });

  test('a default says how the application passes its labels', async () => {
    const prompt = settingsOnly('{ file: p.txt, syntax: format }', 'data: data.csv\nlabels: [good, bad]');
    const files = { 'p.txt': '{labels}: {text}' };
    expect(await problemsOf({ prompt, files })).toContain("as Python prints a list: ['good', 'bad']");
    const plan = await planOf({
      prompt: prompt.replace('metadata:', 'inputs: { labels: good or bad }\nmetadata:'),
      files,
    });
    expect(firstMessages(plan)[0]!.content).toBe('good or bad: great film');
    expect(plan.header.warnings.join()).not.toContain('Python');
  });

  test("a request's other fields are named, and its key is not stored", async () => {
    const request = (key: string, text: string) =>
      `{"api_key": "${key}", "temperature": 1, "messages": ${userSays(`${text} https://a.example/?code=1 {{ text }}`)}}`;
    const { header } = await planOf(withFile('p.json', request('sk-old', 'Old')));
    expect(header.warnings.join()).toContain('and not "temperature"');
    expect(header.prompt.template!.text).toBe(request('(hidden)', 'Old'));
    expect(restoredTemplateText('p.json', request('sk-new', 'New'), header.prompt.template!.text)).toBe(
      request('sk-new', 'Old'),
    );
  });

  test('a file that is no template is not copied into a run', async () => {
    const { header } = await planOf({ ...withFile('notes', 'private'), set: ['data.text=text'] });
    expect(JSON.stringify(header)).not.toContain('private');
  });

  test('the fingerprint follows the messages, and not their layout', async () => {
    const of = async (setup: Setup) => (await planOf(setup)).header.prompt.fingerprint;
    const first = await of(withFile('p.json', userSays('A {{ text }}')));
    expect(await of(withFile('p.yaml', '- role: user\n  content: A {text}', 'format'))).toBe(first);
    expect(await of(withFile('p.json', userSays('B {{ text }}')))).not.toBe(first);
    expect(await of(withFile('p.json', userSays('A {{ text }}').replace('user', 'system')))).not.toBe(first);
  });

  test('a moved template gets its new path', () => {
    for (const form of ['PATH', '{ file: PATH, syntax: format }'])
      expect(
        withPaths('p.prompty', settingsOnly(form.replace('PATH', 'a.txt')), (old) =>
          old.replace('a.txt', 'b/a.txt'),
        ),
      ).toBe(settingsOnly(form.replace('PATH', 'b/a.txt')));
  });
});

test('a stability check reorders the labels and the examples in each message', async () => {
  const loop = '{% for example in examples %}{{ example.expected }};{% endfor %}';
  const plan = await planOf({
    prompt: settingsOnly('p.json', 'data: data.csv\nexamples: { from: more.csv, perLabel: 1 }').replace(
      'metadata:',
      'inputs: { choices: good or bad }\nmetadata:',
    ),
    files: {
      'more.csv': 'text,label\nfine,good\npoor,bad\n',
      'p.json': JSON.stringify([
        ['system', '- good\n- bad'],
        ['user', loop],
        ['user', '{{ choices }}: {{ text }}'],
      ]),
    },
  });
  const contentsOf = (prompt: Plan['prompt']) =>
    firstMessages({ ...plan, prompt }).map(({ content }) => content);
  const [, shown] = contentsOf(plan.prompt);
  expect(contentsOf(withLabelsReversed(plan.prompt))).toEqual([
    '- bad\n- good',
    shown,
    'bad or good: great film',
  ]);
  expect([shown, contentsOf(withExamplesReversed(plan.prompt))[1]].sort()).toEqual([
    'bad;good;',
    'good;bad;',
  ]);
});

describe('a study', () => {
  const templates = {
    'app/a.txt': 'A {{ text }}',
    'app/b.txt': '{% for example in examples %}{{ example.text }} {% endfor %}B {{ text }}',
  };

  async function runsOf(study: string) {
    const prompt = settingsOnly('a.txt', 'data: ../data.csv');
    const folder = scratchFolder({ 'data.csv': reviews, 'app/p.prompty': prompt, ...templates });
    const files = diskFiles(folder);
    const { steps } = await planStudy(
      { file: path.join(folder, 's.assay.yaml'), text: study, overrides: [] },
      files,
    );
    const plans = await Promise.all(steps.map(async (step) => (await planStep(step, files)).plans[0]));
    return { prompt, files, steps, plans };
  }

  test('varies the template, and gives examples to the one that shows them', async () => {
    const { prompt, files, steps, plans } = await runsOf(
      'prompts: [app/p.prompty]\nexamples: { from: data.csv, count: 1 }\nvary:\n  template: [app/a.txt, app/b.txt]\n',
    );
    expect(plans.map((plan) => firstMessages(plan)[0]!.content)).toEqual([
      'A great film',
      expect.stringMatching(/^\w.* B great film$/),
    ]);
    expect(steps[1]!.mark.settings).toMatchObject({ template: '{ file: b.txt }' });
    const header = { ...plans[1]!.header, study: { ...steps[1]!.mark, id: 's' } } as RunHeader;
    const used = withSettingsOfRun(header, prompt, files);
    expect(used.text).toContain('template: b.txt');
    expect(used.differing).toEqual([]);
  });

  test('needs no prompt file, and reports a template that is wrong', async () => {
    const study = (second: string) =>
      `data: data.csv\nmodel: some/model\nvary:\n  template: [app/a.txt, ${second}]\n`;
    expect((await runsOf(study('app/a.txt'))).plans.map((plan) => firstMessages(plan)[0]!.content)).toEqual([
      'A great film',
    ]);
    await expect(runsOf(study('app/c.txt'))).rejects.toThrow('There is no file');
  });
});

describe('an export', () => {
  const exported = (setup: Setup) => {
    const { input, files } = onDisk(setup);
    return exportPrompt(input, files);
  };

  test.each<[string, Setup]>([
    ['a format string', withFile('p.txt', '{{"a": {{{text}}}}} {{% {{# {text[0]}', 'format')],
    ['role lines', withFile('p.txt', 'system:\nBe brief.\nuser:\n{text}\n', 'format')],
    ['trim markers', withFile('p.json', '[["system", "{{- labels[0] -}}"], ["user", "{{- text }}"]]')],
  ])('sends the same as %s', async (_, setup) => {
    const { text, notes } = await exported(setup);
    const copy = await planOf({ prompt: text, set: ['data=data.csv'] });
    expect(firstMessages(copy)).toEqual(firstMessages(await planOf(setup)));
    expect(notes[0]).toContain('are a copy');
  });

  test('is refused where a name would reach into the next message', async () => {
    const setup = withFile('p.json', '[["system", "{% set text = 1 %}"], ["user", "{{ text }}"]]');
    await expect(exported(setup)).rejects.toThrow('is not set in the next');
  });

  test('is refused where text would become a role line', async () => {
    await expect(exported(withFile('p.json', userSays('system:\n{{ text }}')))).rejects.toThrow(
      'the line "system:" is text',
    );
  });
});

test('a file that no prompt names is told by its variables', () => {
  const texts = {
    'a.txt': '{{"a": 1}} {ticket}',
    'b.j2': '{{ a }} {b}',
    'c.md': 'Plain',
    'package.json': '{"name": "{x}"}',
    'd.csv': '{x}',
  };
  const folder = scratchFolder(texts);
  const [files, at] = [diskFiles(folder), (name: string) => path.join(folder, name)];
  expect(Object.keys(texts).filter((name) => looksLikeTemplate(at(name), files))).toEqual(['a.txt', 'b.j2']);
  expect(surveyTemplate(at('a.txt'), files)).toEqual({
    syntax: 'format',
    variables: ['ticket'],
    isUnclear: false,
  });
  expect(surveyTemplate(at('b.j2'), files)).toEqual({ variables: ['a'], isUnclear: true });
});
