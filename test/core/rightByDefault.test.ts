import { mean, range } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { textKeyOf } from '../../src/core/data/text';
import { limitRows } from '../../src/core/parts/limit';
import { examplesShownTo } from '../../src/core/prompt/boundPrompt';
import { withoutSecrets, withSecretsOf } from '../../src/core/prompt/secrets';
import { judgeRun } from '../../src/core/runs/judge';
import { planned, planOf, promptText, type Setup } from '../support/prompts';
import { columnRun } from '../support/runs';

const csv = (header: string, rows: number, line: (row: number) => string) =>
  [header, ...Array.from({ length: rows }, (_, row) => line(row))].join('\n');

async function stopOf(setup: Setup) {
  const { plans, messages } = await planned(setup);
  expect(plans).toEqual([]);
  return messages.join('\n');
}

describe("a baseline's text", () => {
  const copies = (header: string, more: (row: number) => string) =>
    csv(
      `${header},body,label`,
      60,
      (row) => `${more(row)},words of kind ${'xyzuvwpqrstlmnoabcde'[row % 20]!},${row % 2 ? 'a' : 'b'}`,
    );
  const baseline = (data: string, body = ''): Setup => ({
    data,
    prompt: promptText('data: { file: data.csv, split: { test: 0.5 } }\nmodel: { baseline: tfidf }', body),
  });

  test.each<[string, (row: number) => string, string?]>([
    ['id', (row) => `T-${row}`],
    ['created', (row) => `2024-01-01 10:${row}`],
    ['region,amount', (row) => `North America,${row}.5`],
    ['label_text', (row) => (row % 2 ? 'the first label' : 'the second label')],
    ['ticket', (row) => `T-${row}`, 'user:\n{{ ticket }}: {{ body }}'],
  ])('is not its column %s, so no copy crosses the split', async (header, more, body) => {
    const { model, rows, header: run } = await planOf(baseline(copies(header, more), body));
    const learned = new Set(model.kind === 'baseline' ? model.training.map(({ text }) => text) : []);
    expect(run.textColumns.map((column) => run.columns[column])).toEqual(['body']);
    expect([learned.size + rows.length / 3, rows.filter(({ cells }) => learned.has(cells.at(-2)!))]).toEqual([
      20,
      [],
    ]);
  });

  test('is asked for where two columns could be it', async () => {
    expect(await stopOf(baseline(copies('title', (row) => `about the ${row}th thing`)))).toMatch(
      /"title", "body".*data\.text/,
    );
  });
});

describe('gold by another name', () => {
  const data = csv('text,label_text,label', 12, (row) => `row ${row},${row % 2 ? 'good' : 'bad'},${row % 2}`);
  const reading = (body: string, ...set: string[]) => ({
    data,
    prompt: promptText(undefined, `user:\n${body}`),
    set,
  });

  test('stops the run, also where data.text names other columns', async () => {
    for (const set of [[], ['data.text=text']])
      expect(await stopOf(reading('{{ text }} {{ label_text }}', ...set))).toContain(
        '"label_text", which has one value for each label',
      );
  });

  test('stops it even if a cell is blank or disagrees, and not where one rare value happens to match', async () => {
    const withCells = (cell: (row: number) => string, gold = (row: number) => row % 2) => ({
      ...reading('{{ text }} {{ label_text }}'),
      data: csv('text,label_text,label', 100, (row) => `row ${row},${cell(row)},${gold(row)}`),
    });
    for (const odd of ['', 'bad'])
      expect(await stopOf(withCells((row) => (row === 1 ? odd : row % 2 ? 'good' : 'bad')))).toContain(
        'gives the answer away',
      );
    const rare = withCells(
      (row) => (row === 0 ? 'paid' : 'free'),
      (row) => Number(row < 3),
    );
    expect((await planOf(rare)).header.warnings).toEqual([]);
  });

  test('is a warning where it is all that is read, or data.text names it', async () => {
    for (const setup of [
      reading('{{ label_text }}'),
      reading('{{ text }} {{ label_text }}', 'data.text=[text, label_text]'),
    ])
      expect((await planOf(setup)).header.warnings).toEqual([
        expect.stringContaining('gold by another name'),
      ]);
  });
});

test('a limit keeps a row of each label where it can', async () => {
  const data = csv(
    'text,label',
    1000,
    (row) => `row ${row},${row === 7 ? 'rare' : row < 4 ? 'scarce' : row % 2 ? 'a' : 'b'}`,
  );
  const labelsIn = async (limit: number) =>
    (await planOf({ data, set: [`data.limit=${limit}`] })).rows.map(({ gold }) => gold).sort();
  expect([...new Set(await labelsIn(20))]).toEqual(['a', 'b', 'rare', 'scarce']);
  expect([(await labelsIn(20)).length, await labelsIn(3)]).toEqual([20, ['a', 'b', 'scarce']]);
});

test("a limit keeps the labels' shares where a row of each rare one would change the accuracy", () => {
  const rareRowsIn = (file: number) => {
    const rows = Array.from({ length: 1250 }, (_, index) => {
      const gold = index < 75 ? `kind ${index % 25} of file ${file}` : 'common';
      return { id: String(index), index, line: index, cells: [], gold };
    });
    return limitRows(rows, 50).filter(({ gold }) => gold !== 'common').length;
  };
  // Each of the 25 rare labels is due an eighth of a row, and they get their 3 between them.
  expect(mean(range(100), rareRowsIn)).toBeCloseTo(3, 0);
});

test.each([
  'parameters: { extra_headers: { Helicone-Auth: Bearer SECRET } }',
  "configuration: { connection_string: 'Endpoint=x;Key=SECRET' }",
])('the key in %s is hidden', (line) => {
  expect(withoutSecrets(`---\nmodel:\n  ${line}\n---\n{{ text }}`)).not.toContain('SECRET');
});

test.each([
  ['It’s broken', "it's broken?"],
  ['“Refund” – now!', '"refund" - now'],
  ['Hello,world…', 'hello world'],
])('an example %j is a copy of the row %j', async (example, row) => {
  const quoted = (text: string) => `"${text.replaceAll('"', '""')}"`;
  const { prompt, rows } = await planOf({
    data: `text,label\n${quoted(row)},a\nother,b\n`,
    files: { 'train.csv': `text,label\n${quoted(example)},a\nthird,b\n` },
    prompt: promptText(
      'data: data.csv\nexamples: { from: train.csv, perLabel: 1 }',
      '{% for e in examples %}{{ e.text }}{% endfor %}\nuser:\n{{ text }}',
    ),
  });
  expect(
    examplesShownTo(
      prompt,
      rows.find(({ gold }) => gold === 'a')!,
    ).map(({ gold }) => gold),
  ).toEqual(['b']);
});

test('numbers, and texts of only punctuation, are not copies of each other', () => {
  const texts = ['-1', '1', '1.5', '15', ':)', ':(', 'C++', 'C'];
  expect(new Set(texts.map((text) => textKeyOf({ cells: [text] }, [0]))).size).toBe(texts.length);
});

test.each<[string, Setup, RegExp]>([
  ['a value of where that no row has', { set: ['data.where.label=[good, spanish]'] }, /No row has "spanish"/],
  ['a mistyped key of relabel', { set: ['data.relabel={ godo: liked }'] }, /Did you mean "good"/],
  [
    'a header that data.columns makes a row',
    { set: ['data.columns=[text, gold]', 'data.label=gold'] },
    /set data\.header to 1/,
  ],
  [
    'a mistyped column under default',
    { prompt: promptText(undefined, 'user:\n{{ text }}{{ txet | default("") }}') },
    /Did you mean "text"/,
  ],
])('%s stops the run', async (_, setup, message) => {
  expect(await stopOf(setup)).toMatch(message);
});

test("predictions go through relabel where they are plainly on gold's scale, and otherwise a setting says", async () => {
  const settings = 'data: { file: data.csv, relabel: { 1: 0, 2: 1 } }';
  const predictedIn = async (guesses: number[]) =>
    judgeRun(
      await columnRun(
        csv('text,label,guess', 3, (row) => `row ${row},${row},${guesses[row]!}`),
        settings,
      ),
    ).map(({ outcome }) => outcome);
  expect(await predictedIn([0, 1, 2])).toEqual(['right', 'right', 'right']);
  await expect(predictedIn([0, 0, 1])).rejects.toThrow(/model\.relabel/);
  const data = 'text,label,guess\nx,1,0\ny,2,1\n';
  const planWith = (relabel: boolean) =>
    planOf({ data, prompt: promptText(`${settings}\nmodel: { column: guess, relabel: ${relabel} }`) });
  expect([(await planWith(true)).answer.relabelsAll, (await planWith(false)).answer.relabelsAll]).toEqual([
    true,
    undefined,
  ]);
});

describe("a Prompty file's own parameters", () => {
  const server = 'model: { id: m, url: "http://127.0.0.1:1/v1" }';
  const withTop = (top: string, settings = server, body = 'user:\n{{ text }}'): Setup => ({
    prompt: `---\n${top}\nmetadata:\n  assay:\n${`data: data.csv\n${settings}`.replace(/^/gm, '    ')}\n---\n${body}\n`,
    files: { 'tools.json': '[{"type": "function", "function": {"name": "f"}}]' },
  });
  const local = 'model: some/model';
  const generating = `${local}\nanswer: { mode: generate }`;

  test.each<[string, string, object]>([
    [
      'model: { parameters: { temperature: 0.3, max_tokens: 9 } }',
      server,
      { temperature: 0.3, maxTokens: 9 },
    ],
    [
      'model: { options: { temperature: 0.3, maxOutputTokens: 9, topP: 1 } }',
      generating,
      { temperature: 0.3, maxTokens: 9 },
    ],
    [
      'model: { options: { temperature: 0.3, maxOutputTokens: 9 } }',
      `${server}\nanswer: { temperature: 0, maxTokens: 5 }`,
      { temperature: 0, maxTokens: 5 },
    ],
    ['model: { options: { temperature: 0 } }', `${server}\nanswer: { samples: 3 }`, { temperature: 0.7 }],
  ])('%s are the defaults of %j', async (top, settings, decoding) => {
    expect((await planOf(withTop(top, settings))).answer.generate!.decoding).toMatchObject(decoding);
  });

  test('do not make a scored prompt generate, nor stop a column', async () => {
    expect(
      (
        await planOf(
          withTop('model: { parameters: { temperature: 1, max_tokens: 9, stop: [x], top_p: 0.5 } }', local),
        )
      ).answer.generate,
    ).toBeUndefined();
    expect(
      (await planned(withTop('base: other.prompty\ntools: [{ name: f }]', 'model: { column: text }')))
        .messages,
    ).toEqual([]);
  });

  test.each<[string, object]>([
    [
      'model: { parameters: { response_format: { type: json_object }, tools: "${file:tools.json}", top_p: 0.5, stream: true } }',
      {
        response_format: { type: 'json_object' },
        tools: [{ type: 'function', function: { name: 'f' } }],
        top_p: 0.5,
      },
    ],
    [
      'model: { options: { stopSequences: [END], additionalProperties: { min_p: 0.1 } } }\ntools: [{ name: f, kind: function, parameters: [{ name: x, kind: float, required: true }] }]',
      {
        min_p: 0.1,
        stop: ['END'],
        tools: [
          {
            type: 'function',
            function: {
              name: 'f',
              parameters: { type: 'object', properties: { x: { type: 'number' } }, required: ['x'] },
            },
          },
        ],
      },
    ],
    [
      'outputs: [{ name: label, kind: string, enumValues: [good, bad] }]',
      {
        response_format: {
          type: 'json_schema',
          json_schema: {
            name: 'structured_output',
            strict: true,
            schema: {
              type: 'object',
              properties: { label: { type: 'string', enum: ['good', 'bad'] } },
              required: ['label'],
              additionalProperties: false,
            },
          },
        },
      },
    ],
  ])('%s are sent to a server', async (top, request) => {
    const { model } = await planOf(withTop(top));
    expect(model.kind === 'server' && model.request).toEqual(request);
  });

  test.each<[string, string, RegExp, string?]>([
    ['base: other.prompty', server, /p\.prompty:2:1: .*base prompt/],
    ['name: x', server, /images/, 'user:\n![photo]({{ text }})'],
    ['model: { api: completion }', server, /chat models only/],
    ['tools: [{ name: search, kind: mcp }]', server, /not a function/],
    ['model: { parameters: { temperature: "${env:HEAT}" } }', server, /temperature must be a number/],
    ['model: { parameters: { user_tag: "${env:WHO}" } }', server, /no environment variable/],
    ['model: { parameters: { api_key: abc } }', server, /would put a key/],
    ['tools: [{ name: f }]', local, /tools changes the reply/],
    [
      'model: { parameters: { response_format: { type: json_object } } }',
      local,
      /response_format changes the reply/,
    ],
    ['model: { parameters: { stop: [END] } }', generating, /stop changes the reply/],
  ])('%s stops with %j', async (top, settings, message, body) => {
    expect(await stopOf(withTop(top, settings, body))).toMatch(message);
  });
});

describe('a key in a prompt file', () => {
  const file = (yaml: string) => `---\n${yaml}\n---\nuser:\napiKey: stays {{ text }}\n`;

  test.each([
    'model:\n  connection:\n    kind: key\n    apiKey: SECRET # ours',
    'model: { configuration: { api_key: "SECRET" }, parameters: { max_tokens: 5 } }',
    'model:\n  connection:\n    apiKey: >-\n      SECRET\n  id: x',
    'model: { connection: { apiKey: "${env:KEY:SECRET}" } }',
    'model: { connection: { endpoint: "https://example.com/v1?api-key=SECRET" } }',
    'model: { parameters: { extra_headers: { Authorization: Bearer SECRET } } }',
    'shared: &key SECRET\nmodel: { connection: { apiKey: *key } }',
    'tools: [{ name: f, connection: { key: SECRET } }]',
  ])('is hidden in %j, and put back by restoring', (yaml) => {
    const hidden = withoutSecrets(file(yaml));
    expect([hidden.includes('SECRET'), hidden.includes('apiKey: stays'), withoutSecrets(hidden)]).toEqual([
      false,
      true,
      hidden,
    ]);
    expect(withSecretsOf(file(yaml), hidden)).toBe(file(yaml));
  });

  test('is hidden in a comment, and a reference or an input of that name is not one', () => {
    expect(withoutSecrets(file('# apiKey: SECRET'))).not.toContain('SECRET');
    const plain = file('model: { connection: { apiKey: "${env:KEY}" } }\ninputs: { key: { default: C } }');
    expect(withoutSecrets(plain)).toBe(plain);
  });

  test('that was added since a run stays when its prompt is restored', () => {
    const current = file('model:\n  id: x\n  connection:\n    apiKey: SECRET');
    expect(withSecretsOf(current, file('model:\n  id: y'))).toBe(current.replace('id: x', 'id: y'));
  });
});
