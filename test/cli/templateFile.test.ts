import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { stalenessOf } from '../../src/node/staleness';
import { recordMoves } from '../../src/node/store/moves';
import { RunStore } from '../../src/node/store/runStore';
import { assay, evalJson } from '../support/cli';
import { startMockServer } from '../support/mockServer';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';
import { dataOf, rightly } from '../support/served';

const messages = (lead: string) =>
  `${JSON.stringify(
    [
      { role: 'system', content: lead },
      { role: 'user', content: 'Review: {text}\n' },
    ],
    null,
    2,
  )}\n`;

/** An application with a JSON prompt, and a model that is right unless it is told to guess. */
async function application(settings = 'data: data.csv', template = 'app/messages.json') {
  const mock = await startMockServer(({ body, said }) =>
    body.messages[0]!.content === 'Guess.' ? 'good' : rightly(said),
  );
  onTestFinished(() => mock.close());
  const folder = scratchFolder({
    'data.csv': dataOf(60),
    'app/messages.json': messages('Judge.'),
    'p.prompty': promptText(
      `template: { file: ${template}, syntax: format }\n${settings}\nmodel: { id: m, url: '${mock.url}' }`,
      '',
    ),
  });
  const at = (name: string) => path.join(folder, name);
  return {
    mock,
    folder,
    at,
    edit: (text: string) => writeFileSync(at('app/messages.json'), text),
    runs: async () => (await new RunStore(at('.assay')).list()).runs,
  };
}

test("a run sends the application's messages, and an edit of them is another prompt", async () => {
  const { mock, folder, at, edit, runs } = await application();
  expect((await evalJson(folder)).accuracy).toBe(1);
  expect(mock.requests.map(({ body }) => body.messages)).toContainEqual([
    { role: 'system', content: 'Judge.' },
    { role: 'user', content: 'Review: poor 0\n' },
  ]);
  const first = await runs();
  expect(first[0]!.header.prompt.template).toEqual({
    file: at('app/messages.json'),
    text: messages('Judge.'),
  });
  edit(messages('Judge.').replaceAll('\n', '\r\n'));
  expect(await stalenessOf(first)).toBeUndefined();
  expect(
    await stalenessOf(first, (file) => (file.endsWith('.json') ? messages('Unsaved.') : undefined)),
  ).toBeDefined();

  edit(messages('Guess.'));
  expect(await stalenessOf(first)).toEqual({
    role: 'source',
    file: at('app/messages.json'),
    isMissing: false,
  });
  const { stdout } = await assay(folder, ['eval', 'p.prompty']);
  expect(stdout).toMatch(/worse/i);
  expect(stdout).toContain('the prompt, its labels or its examples');
});

test('each version of the file is a try on the test part', async () => {
  const { folder, edit, runs } = await application(
    'data: { file: data.csv, split: { dev: 0.5, test: 0.5 } }',
  );
  for (const lead of ['Judge.', 'Guess.', 'Judge.']) {
    edit(messages(lead));
    await evalJson(folder, ['--test']);
  }
  expect((await runs())[0]!.header.triedOnTest).toHaveLength(2);
});

test('runs follow the file when it is moved', async () => {
  const { folder, at, runs } = await application();
  await evalJson(folder);
  renameSync(at('app'), at('service'));
  recordMoves(at('.assay'), [{ from: at('app'), to: at('service') }]);
  writeFileSync(at('p.prompty'), readFileSync(at('p.prompty'), 'utf8').replace('app/', 'service/'));
  expect((await runs())[0]!.header.prompt.template!.file).toBe(at('service/messages.json'));
  expect(await stalenessOf(await runs())).toBeUndefined();
});

test('a file outside the workspace goes to a server only with agreement', async () => {
  const outside = path.join(scratchFolder({ 'private.txt': 'Private {text}' }), 'private.txt');
  const { mock, folder } = await application('data: data.csv', outside);
  const refused = await assay(folder, ['eval', 'p.prompty']);
  expect(refused.stderr).toContain(`To agree, add --allow-read ${outside}`);
  expect(mock.requests).toEqual([]);
  expect((await evalJson(folder, ['--allow-read', outside])).accuracy).toBe(1);
  expect((await evalJson(folder, ['--set', `template=${outside}`])).accuracy).toBe(1);
});

test('no output replaces the file', async () => {
  const { folder, at } = await application('data: data.csv', 'prompt.csv');
  writeFileSync(at('prompt.csv'), '{text}');
  await evalJson(folder);
  for (const command of [
    ['label', 'p.prompty', '--data', 'data.csv', '--out'],
    ['eval', 'p.prompty', '--rows'],
  ]) {
    const { status, stderr } = await assay(folder, [...command, 'prompt.csv', '--force']);
    expect([status, stderr]).toEqual([2, expect.stringContaining('prompt.csv')]);
  }
  expect(readFileSync(at('prompt.csv'), 'utf8')).toBe('{text}');
});

test('a frozen classifier needs no template file', async () => {
  const { mock, folder, at } = await application();
  expect((await assay(folder, ['freeze', 'p.prompty', '--out', 'p.assay.json'])).status).toBe(0);
  rmSync(at('app'), { recursive: true });
  writeFileSync(at('new.csv'), 'text\nnice and new\n');
  await assay(folder, ['label', 'p.assay.json', '--data', 'new.csv', '--out', 'out.csv']);
  expect(mock.requests.at(-1)!.said).toBe('Review: nice and new\n');
  expect(readFileSync(at('out.csv'), 'utf8')).toContain('nice and new,good');
});

test('a search changes only settings, says so, and its prompt still names the file', async () => {
  const { mock, folder, at, edit } = await application();
  edit(messages('Guess.'));
  mkdirSync(at('better'));
  const { status, stdout } = await assay(folder, [
    'improve',
    'p.prompty',
    '--out',
    'better/p.prompty',
    '--plain',
  ]);
  expect([status, stdout]).toEqual([
    0,
    expect.stringContaining('messages.json, which the search never edits'),
  ]);
  expect(new Set(mock.requests.map(({ body }) => body.messages[0]!.content))).toEqual(new Set(['Guess.']));
  expect(readFileSync(at('app/messages.json'), 'utf8')).toBe(messages('Guess.'));
  expect(readFileSync(at('better/p.prompty'), 'utf8')).toMatch(/file: \.\.\/app\/messages\.json[^]*---\n+$/);
});

test('eval on the file itself says how to go on, and init writes its settings', async () => {
  const folder = scratchFolder({ 'data.csv': dataOf(60), 'app/route.txt': '{{"a": 1}} {review}\n' });
  const advice = async () => (await assay(folder, ['eval', 'app/route.txt'])).stderr;
  expect(await advice()).toContain('assay init DATA --template app/route.txt');
  expect((await assay(folder, ['init', 'data.csv', '--template', 'app/route.txt'])).status).toBe(0);
  expect(await advice()).toContain('Name app/route.prompty, which has its settings.');
  const { stdout } = await assay(folder, ['render', 'app/route.prompty', '--row', '1', '--json']);
  expect(JSON.parse(stdout)).toEqual([{ role: 'user', content: '{"a": 1} poor 0\n' }]);
  expect((await assay(folder, ['check', 'app/route.prompty'])).stderr).toContain('No problems found.');
});

test('init names a variable that no column gives', async () => {
  const folder = scratchFolder({ 'data.csv': dataOf(60), 'route.j2': 'At {{ company }}:\n{{ text }}\n' });
  const { stderr } = await assay(folder, ['init', 'data.csv', '--template', 'route.j2']);
  expect(stderr).toContain(
    'Before it can run, fix this in route.prompty:\nroute.j2:1:7: Unknown variable "company".',
  );
});

test('init does not guess a column where the file has variables in both syntaxes, or in neither', async () => {
  const folder = scratchFolder({ 'data.csv': dataOf(60), 'a.txt': '{{answer}} {review}', 'b.txt': 'Hello' });
  const init = async (file: string) => (await assay(folder, ['init', 'data.csv', '--template', file])).stderr;
  expect(await init('a.txt')).toContain('set template.syntax to format');
  expect(await init('b.txt')).toContain('b.txt has no variable');
});
