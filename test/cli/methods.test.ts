import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { range } from 'd3-array';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { assay, evalJson } from '../support/cli';
import { counted } from '../support/counted';
import { csvOf } from '../support/evidence';

const awkward = '100% of  "$x_1" \\end{verbatim} ``` #';
const data = csvOf(
  'text,label,part',
  range(30).map((i) => [`${awkward} ${i}`, 'ab'[i % 2], ['test', 'dev', 'train'][i % 3]]),
);
const digest = createHash('sha256').update(data).digest('hex');

async function tested() {
  const { folder, mock } = await counted({
    settings:
      'data: { file: data.csv, split: { column: part } }\nexamples: { perLabel: 1 }\nanswer: { maxTokens: 7, temperature: 0.5, seed: 3 }',
    body: 'system:\n{% for one in examples %}{{ one.expected }} {% endfor %}\nuser:\n{{ text }}',
    files: { 'data.csv': data },
    reply: () => 'a',
  });
  await evalJson(folder, ['--test', '--set', 'answer.maxTokens=9']);
  const { id } = await evalJson(folder, ['--test']);
  for (const name of ['data.csv', 'p.prompty']) rmSync(path.join(folder, name));
  const sent = mock.requests.findLast(({ said }) => said.endsWith('# 0'))!.body.messages;
  return {
    folder,
    sent,
    report: async (...flags: string[]) => (await assay(folder, ['report', id, '--methods', ...flags])).stdout,
  };
}

test('the methods come from the stored run alone', async () => {
  const { report, sent } = await tested();
  const text = await report();
  for (const fact of [
    `with Assay ${manifest.version}`,
    'at most 7 tokens and temperature 0.5',
    '30 rows read, 10 kept for training, 10 in the dev part, 10 evaluated',
    '2 different prompts, this one included, had been tried',
    `| SHA-256 of data.csv | ${digest} |`,
    '| Model that the server reported | m-1 |',
    '| Seed | 3 |',
    'The examples, from data.csv with seed 0',
    ...sent.map(({ content }) => `text\n${content}\n\`\`\``),
  ])
    expect(text).toContain(fact);
});

const hasLatex =
  process.env.ASSAY_TEST_REQUIRE_LATEX !== undefined || spawnSync('pdflatex', ['--version']).status === 0;

test.skipIf(!hasLatex)('in LaTeX, the hash and the messages are whole', async () => {
  const { folder, report } = await tested();
  writeFileSync(path.join(folder, 'r.tex'), await report('--format', 'latex'));
  execFileSync('pdflatex', ['-halt-on-error', 'r.tex'], { cwd: folder, stdio: 'ignore' });
  const text = execFileSync('pdftotext', ['r.pdf', '-'], { cwd: folder, encoding: 'utf8' }).replace(
    /\s+/g,
    '',
  );
  expect(text).toContain(digest);
  expect(text).toMatch(/Message2:user100%of"\$x.?1"\\end\{verbatim\}/);
});
