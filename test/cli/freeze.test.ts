import { appendFileSync, cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { assay } from '../support/cli';
import { frozenFrom, startServing } from '../support/frozen';
import { refusal, servedFolder } from '../support/labelling';
import { respond } from '../support/mockServer';
import { promptText } from '../support/prompts';
import { referenceModel } from '../support/reference';
import { repository, scratchFolder } from '../support/scratch';

const things = {
  food: ['soup', 'pizza', 'bread', 'cheese'],
  travel: ['flight', 'train', 'airport', 'luggage'],
};
const csvOf = (...verdicts: string[]) =>
  [
    'note,message,label,tags',
    ...Object.entries(things).flatMap(([label, some]) =>
      some.flatMap((thing, i) =>
        verdicts.map(
          (verdict) =>
            `private,@ann The ${thing} ${verdict} and that is the SECRET end,${label},${label}${i % 2 ? ';cheap' : ''}`,
        ),
      ),
    ),
  ].join('\n');
const files = {
  'data.csv': csvOf('was late', 'cost too much'),
  'train.csv': csvOf('was fine', 'let us down'),
  'rules.txt': 'Be brief.',
};
const data = 'data: { file: data.csv, inputs: { text: message }, clean: [mentions, lowercase] }';
const plain = 'system:\n{{ rules }} One of {{ labels | join(", ") }}.\nuser:\n{{ text }}';
const shown = `{% for one in examples %}\nuser:\n{{ one.text }}\nassistant:\n{{ one.expected }}\n{% endfor %}\n${plain}`;
const modelOf = (model: string) => `${model}\ninputs: { rules: { default: "\${file:rules.txt}" } }`;
const llama = JSON.stringify(referenceModel('llama'));
const project = (settings: string, body = plain, model = llama) =>
  scratchFolder({ ...files, 'p.prompty': promptText(settings, body, modelOf(model)) });

type Result = { predicted: unknown; confidence: number | null };
const resultsIn = (folder: string, name: string) =>
  readFileSync(path.join(folder, name), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Result);
const alike = ({ predicted, confidence }: Result) => ({
  predicted,
  confidence: confidence && (expect.closeTo(confidence, 5) as number),
});
const label = (folder: string, ...flags: string[]) =>
  assay(folder, ['label', 'p.assay.json', '--data', 'new.csv', '--out', 'out.jsonl', ...flags]);

test.each([
  ['calibrated scores', `${data}\nanswer: { calibrate: batch }`, plain, llama],
  ['fixed examples from the same file', `${data}\nexamples: { from: data.csv, perLabel: 1 }`, shown, llama],
  ['random examples', `${data}\nexamples: { from: train.csv, pick: random }`, shown, llama],
  ['the nearest examples', `${data}\nexamples: { from: train.csv, pick: nearest, count: 2 }`, shown, llama],
  [
    'a readout with a threshold, that defers',
    `${data}\nlearn: { from: train.csv }\npositive: food\nanswer: { threshold: best }\nunsure: { below: 0.9 }`,
    plain,
    llama,
  ],
  [
    'several labels',
    `${data.replace('inputs', 'label: tags, inputs')}\ntask: multiple\nanswer: { threshold: 0.4 }`,
    plain,
    llama,
  ],
  ['fields', `${data}\nfields: [label]`, 'user:\n{{ text }}', llama],
  ['TF-IDF', `${data}\nexamples: train.csv`, plain, '{ baseline: tfidf }'],
  ['the embedding', `${data}\nexamples: train.csv`, plain, '{ baseline: embedding }'],
])(
  "with %s, a frozen file gives its run's answers elsewhere, to a file and over HTTP",
  async (_, settings, body, model) => {
    const folder = project(settings, body, model);
    const evaluated = await assay(folder, ['eval', 'p.prompty', '--rows', 'run.jsonl']);
    expect(evaluated.status, evaluated.stderr).toBe(0);
    const expected = resultsIn(folder, 'run.jsonl').map(alike);
    const texts = files['data.csv']
      .split('\n')
      .slice(1)
      .map((line) => line.split(',')[1]!);
    const elsewhere = await frozenFrom(folder, {
      'new.csv': ['other,Message', ...texts.map((text) => `x,${text}`)].join('\n'),
    });

    const { post } = await startServing(elsewhere);
    const replies = await Promise.all(texts.map((message) => post({ rows: [{ message }] })));
    expect(replies.flatMap(({ rows }) => rows)).toMatchObject(expected);
    expect(readdirSync(elsewhere).sort()).toEqual(['new.csv', 'p.assay.json']);
    expect((await label(elsewhere)).stdout).toMatch(/Measured on .* on 16 rows of data.csv/);
    expect(resultsIn(elsewhere, 'out.jsonl')).toMatchObject(expected);
  },
);

test('a frozen file holds no row that it does not need, and freezing stores no run', async () => {
  const folder = project(`${data}\nlearn: { from: train.csv }`);
  const text = readFileSync(path.join(await frozenFrom(folder), 'p.assay.json'), 'utf8');
  expect(text).not.toMatch(/secret|private/i);
  expect(readdirSync(path.join(folder, '.assay'))).not.toContain('runs');
});

describe('a frozen file is refused', () => {
  test('if its model has changed, and can be told where the model has moved', async () => {
    const folder = project(data, plain, './model');
    cpSync(referenceModel('llama'), path.join(folder, 'model'), { recursive: true });
    const elsewhere = await frozenFrom(folder, { 'new.csv': 'message\nHello\n' });
    renameSync(path.join(folder, 'model'), path.join(elsewhere, 'moved'));
    expect(await label(elsewhere)).toMatchObject(refusal(/The model is not at .* correct location.paths/));
    const file = path.join(elsewhere, 'p.assay.json');
    const frozen = JSON.parse(readFileSync(file, 'utf8')) as object;
    writeFileSync(file, JSON.stringify({ ...frozen, location: { paths: ['moved'] } }));
    expect((await label(elsewhere)).status).toBe(0);
    appendFileSync(path.join(elsewhere, 'moved', 'config.json'), '\n');
    expect(await label(elsewhere)).toMatchObject(refusal('has changed since it was frozen'));
    expect(await assay(elsewhere, ['serve', 'p.assay.json', '--port', '0'])).toMatchObject(
      refusal('has changed since it was frozen'),
    );
  });

  test('if its server reports another model', async () => {
    let model = 'm-2024';
    const { folder } = await servedFolder(
      {},
      {
        script: (_, response) =>
          respond(response, 200, { model, choices: [{ message: { content: 'good' } }] }),
      },
    );
    const elsewhere = await frozenFrom(folder, { 'new.csv': 'text\nHello\n' });
    expect((await label(elsewhere)).status).toBe(0);
    model = 'm-2025';
    expect(await label(elsewhere)).toMatchObject(refusal('it reports "m-2025", and reported "m-2024"'));
    const { post } = await startServing(elsewhere);
    expect(await post({ rows: [{ text: 'Hello' }] })).toMatchObject({
      status: 503,
      error: expect.stringContaining('m-2025') as string,
    });
  });

  const released = readFileSync(
    path.join(repository, 'test', 'fixtures', 'frozen', 'tfidf.assay.json'),
    'utf8',
  );
  test.each([
    ['it was edited', released.replace('"travel"', '"trips"'), [], 'was changed after it was frozen'],
    ['it is cut off', released.slice(0, 300), [], 'is not a frozen classifier, or is damaged'],
    ['it is newer', released.replace('"version": 1', '"version": 2'), [], 'has format version 2'],
    [
      'a flag would change it',
      released,
      ['--set', 'answer.threshold=0.1'],
      'answer.threshold cannot be changed',
    ],
    ['the rows lack an input', released, [], 'new.csv has no column "message"'],
  ])('if %s', async (_, frozen, flags, message) => {
    expect(
      await label(scratchFolder({ 'p.assay.json': frozen, 'new.csv': 'id,text\n1,Hello\n' }), ...flags),
    ).toMatchObject(refusal(message));
  });
});

test.each(['tfidf', 'learned'])(
  'the %s classifier of format version 1 gives the answers that it gave',
  async (name) => {
    const stored = path.join(repository, 'test', 'fixtures', 'frozen');
    const folder = scratchFolder();
    const args = [
      'label',
      path.join(folder, `${name}.assay.json`),
      '--data',
      path.join(stored, 'new.csv'),
      '--out',
      'out.jsonl',
    ];
    cpSync(path.join(stored, `${name}.assay.json`), args[1]!);
    cpSync(referenceModel('llama'), path.join(folder, 'model'), { recursive: true });
    expect((await assay(folder, args)).status).toBe(0);
    expect(resultsIn(folder, 'out.jsonl').map(({ predicted }) => predicted)).toEqual([
      'food',
      'travel',
      'food',
      'travel',
    ]);
  },
);
