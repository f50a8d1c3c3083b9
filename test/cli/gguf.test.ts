import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { chooseGguf, tagOf } from '../../src/node/models/ggufFiles';
import { assay, evalJson } from '../support/cli';
import { startMockHub } from '../support/mockHub';
import { promptText } from '../support/prompts';
import { referenceModel } from '../support/reference';
import { rowsOf } from '../support/rows';
import { scratchFolder } from '../support/scratch';

const gguf = readFileSync(referenceModel('llama.gguf'));

function project(model: string): string {
  const folder = scratchFolder({
    'data.csv': 'text,label\nthe film was good,y\nanother row,n\n',
    'p.prompty': promptText('data: data.csv\nlabels: { y: [yes], n: [no] }', 'user:\n{{ text }}', model),
  });
  cpSync(referenceModel('llama.gguf'), path.join(folder, 'tiny.gguf'));
  return folder;
}

test("a file gives its checkpoint's probabilities, under any name, and is cached by its contents", async () => {
  const folder = project('tiny.gguf');
  const probabilities = () => rowsOf(folder).map((row) => row.probabilities!.y!);
  await evalJson(folder, [
    '--model',
    referenceModel('llama'),
    '--set',
    'model.weights=float32',
    '--rows',
    'rows.jsonl',
  ]);
  const expected = probabilities();
  expect(await evalJson(folder, ['--rows', 'rows.jsonl', '--force'])).toMatchObject({
    weights: 'F32',
    device: 'cpu',
    computed: 2,
  });
  expect(probabilities()).toEqual(expected.map((value): unknown => expect.closeTo(value, 2)));
  expect((await evalJson(folder)).computed).toBe(0);

  // Ollama's files have no extension. The last bytes are a weight's.
  writeFileSync(path.join(folder, 'sha256-0a'), Buffer.concat([gguf.subarray(0, -4), Buffer.alloc(4)]));
  expect((await evalJson(folder, ['--model', 'sha256-0a'])).computed).toBe(2);
});

test.each([
  ['is missing', ['--model', 'models/absent.gguf'], 'nor a folder or a GGUF file'],
  ['is no GGUF', ['--model', 'data.csv'], 'It is not a GGUF file. For a checkpoint, name its folder.'],
  ['is cut short', ['--model', 'cut.gguf'], 'download this one again'],
  ['is given other weights', ['--set', 'model.weights=int4'], 'Remove model.weights'],
])('a file that %s is refused', async (_, flags, message) => {
  const folder = project('tiny.gguf');
  writeFileSync(path.join(folder, 'cut.gguf'), gguf.subarray(0, 100_000));
  const { status, stderr } = await assay(folder, ['eval', 'p.prompty', ...flags]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test("only the named file of a repository is downloaded, and it shares no answers with the repository's others", async () => {
  const hub = await startMockHub(scratchFolder());
  onTestFinished(() => hub.close());
  for (const name of ['tiny-Q4_K_M.gguf', 'tiny-Q4_K_L.gguf']) hub.files.set(name, gguf);
  const env = { HF_HOME: scratchFolder(), HF_ENDPOINT: hub.endpoint, ASSAY_CACHE: scratchFolder() };
  const folder = project('test/tiny:q4_k_m');
  expect((await assay(folder, ['eval', 'p.prompty', '--model', 'test/tiny'], env)).stderr).toContain(
    'as in "model: test/tiny:Q4_K_M"',
  );
  expect(await evalJson(folder, [], env)).toMatchObject({ weights: 'Q4_K_M', computed: 2 });
  expect(hub.downloads).toEqual(['tiny-Q4_K_M.gguf']);
  expect(await evalJson(folder, ['--model', 'test/tiny:Q4_K_L'], env)).toMatchObject({
    weights: 'Q4_K_L',
    computed: 2,
  });

  hub.close();
  expect((await evalJson(folder, ['--no-cache'], env)).computed).toBe(2);
  expect((await assay(folder, ['models'], env)).stdout).toMatch(/^test\/tiny .* Q4_K_L, Q4_K_M$/m);
});

const names = [
  'm-Q4_K.gguf',
  'm-IQ4_K.gguf',
  'm.f16.gguf',
  'mmproj-m-f16.gguf',
  'a-Q2.gguf',
  'b-Q2.gguf',
  'Q8_0/m-Q8_0-00002-of-00002.gguf',
  'Q8_0/m-Q8_0-00001-of-00002.gguf',
];

test.each([
  ['Q4_K', ['m-Q4_K.gguf']],
  ['F16', ['m.f16.gguf']],
  ['b-Q2.gguf', ['b-Q2.gguf']],
  ['Q8_0', ['Q8_0/m-Q8_0-00001-of-00002.gguf', 'Q8_0/m-Q8_0-00002-of-00002.gguf']],
])('the tag %s names %j', (tag, files) => {
  expect(chooseGguf(names, tag, 'o/n')).toEqual(files);
});

test.each(['Q2', 'Q5', 'K'])('the tag %s names no one file, and the error lists those that do', (tag) => {
  expect(() => chooseGguf(names, tag, 'o/n')).toThrow(/"Q4_K", "IQ4_K", "f16", "a-Q2", "b-Q2"/);
});

test("each file's own tag leads back to it, so no two share a tag", () => {
  const name = fc
    .array(fc.constantFrom('tuned', 'tiny', 'Q4_K_M'), { minLength: 1, maxLength: 4 })
    .map((parts) => `${parts.join('-')}.gguf`);
  fc.assert(
    fc.property(fc.uniqueArray(name, { minLength: 1 }), (files) => {
      expect(files.flatMap((file) => chooseGguf(files, tagOf(file, files), 'o/n'))).toEqual(files);
    }),
    { seed: 1 },
  );
});
