import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { assay, evalJson } from '../support/cli';
import { promptText } from '../support/prompts';
import { referenceModel } from '../support/reference';
import { rowsOf } from '../support/rows';
import { scratchFolder } from '../support/scratch';

const pool = `text,label
The pizza was delicious,good
The guitar solo was wonderful,good
Our flight left right on time,good
The soup was cold and salty,bad
The singer was out of tune,bad
The airline lost my luggage,bad
`;

test('the nearest examples are near in meaning, never the row itself, and their embeddings are cached', async () => {
  const body = '{% for e in examples %}{{ e.text }}|{% endfor %}{{ text }}';
  const settings = 'data: data.csv\nexamples: { from: pool.csv, pick: nearest, perLabel: 1 }';
  const folder = scratchFolder({
    'p.prompty': promptText(settings, `user:\n${body}`, `{ id: "${referenceModel('llama')}", device: cpu }`),
    'pool.csv': pool,
    'data.csv': 'text,label\nA tasty dinner,good\nMy plane was delayed,bad\nthe singer was out of tune,bad\n',
  });
  await evalJson(folder, ['--rows', 'rows.jsonl'], { ASSAY_CACHE: scratchFolder() });
  const [food, travel, copy] = rowsOf(folder).map(({ exampleLines }) => exampleLines.toSorted());
  expect([food, travel]).toEqual([
    [2, 5],
    [4, 7],
  ]);
  expect(copy).toEqual([3, expect.not.toBeOneOf([6])]);

  const render = () =>
    assay(folder, ['render', 'p.prompty', '--row', '2', '--set', 'examples={ perLabel: null, count: 2 }']);
  const cached = await render();
  expect(cached.stdout.split(/[|\n]/).slice(1, 3).sort()).toEqual([
    'Our flight left right on time',
    'The airline lost my luggage',
  ]);
  expect(cached.stderr).not.toContain('Embedding');

  const embeddings = path.join(folder, '.assay', 'embeddings');
  const file = path.join(embeddings, readdirSync(embeddings, { recursive: true, encoding: 'utf8' }).at(-1)!);
  writeFileSync(
    file,
    readFileSync(file).map((byte, i) => (i % 1000 ? byte : byte ^ 1)),
  );
  expect(await render()).toMatchObject({
    stdout: cached.stdout,
    stderr: expect.stringContaining('Embedding 7 texts') as string,
  });
});
