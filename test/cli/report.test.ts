import { execFileSync, spawnSync } from 'node:child_process';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { marked } from 'marked';
import { beforeAll, expect, test } from 'vitest';
import { assay, evalJson } from '../support/cli';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

const labels = ['<b>bold</b> & co', '[x] 50% of $5_#{a}\\relax ^~', '=1+1', '좋아요 😀 é', '*a|b* --'];
const texts = [
  '<script>alert(1)</script><img src=x>',
  '[link](https://x.test) ![i](y) www.x.test https://x.test `code` **strong** _em_\n\n# Title | cell',
  '\\end{tabular}\\input{secret} %',
  '=HYPERLINK("x")',
  '@SUM(1)',
];
const rows = texts.map((text, i) => [
  text,
  labels[(i + 1) % 5]!,
  labels[i < 2 ? i : (i + 1) % 5]!,
  labels[i]!,
]);
const hasLatex = spawnSync('pdflatex', ['--version']).status === 0;
if (!hasLatex) console.warn('Skipped: compiling a report needs pdflatex.');

let folder: string;
let ids: string[];
const report = async (runs: string[], ...flags: string[]) =>
  (await assay(folder, ['report', ...runs, ...flags])).stdout;

beforeAll(async () => {
  const settings = `data: data.csv\nlabels: ${JSON.stringify(labels)}\nmodel: { column: old }`;
  folder = scratchFolder({
    'p.prompty': promptText(settings, 'user:\n```\n</pre><i>{{ text }}').replace(
      '\n',
      '\nname: "</title><u>#1"\n',
    ),
    'data.csv': stringify([['text', 'old', 'new', 'label'], ...rows]),
  });
  ids = [(await evalJson(folder)).id, (await evalJson(folder, ['--set', 'model.column=new'])).id];
});

test('HTML is one file with charts, in which rows and labels are text', async () => {
  for (const runs of [ids.slice(0, 1), ids]) {
    const html = await report(runs, '--format', 'html');
    expect(html).toContain('<svg');
    expect(html).toContain('&lt;b>bold&lt;/b> &amp; co');
    expect(html).not.toMatch(/<(script|img|link|a|b|u|i)\b|url\(|@import/);
  }
});

test('Markdown renders every row as it was written', async () => {
  const html = await marked(await report(ids.slice(0, 1)));
  expect(html).not.toMatch(/<(script|img|a|b|u|i|em|strong|del)\b/);
  const entities: Record<string, string> = { '&lt;': '<', '&gt;': '>', '&amp;': '&', '&quot;': '"' };
  const cells = [...html.matchAll(/<td[^>]*>(.*)<\/td>/g)].map(([, cell]) =>
    cell!.replace(/&\w+;/g, (name) => entities[name]!),
  );
  expect(cells).toEqual(
    expect.arrayContaining([...labels, ...texts.map((text) => text.replace(/\s+/g, ' '))]),
  );
});

test.skipIf(!hasLatex && !process.env.ASSAY_TEST_REQUIRE_LATEX)(
  'LaTeX compiles, and prints the labels',
  async () => {
    for (const runs of [ids.slice(0, 1), ids]) {
      const cwd = scratchFolder({ 'r.tex': await report(runs, '--format', 'latex') });
      execFileSync('pdflatex', ['-halt-on-error', '-no-shell-escape', '-interaction=batchmode', 'r.tex'], {
        cwd,
      });
      const printed = execFileSync('pdftotext', ['r.pdf', '-'], { cwd, encoding: 'utf8' });
      for (const part of ['<b>bold</b> & co', '[x] 50% of $5', '#{a}\\relax', '[U+1F600]', '*a|b* --'])
        expect(printed).toContain(part);
    }
  },
);

test("CSV has one run's mistakes, or several runs side by side, and no formula", async () => {
  const sheet = async (runs: string[], ...flags: string[]) =>
    parse<Record<string, string>>(await report(runs, '--format', 'csv', ...flags), { columns: true });
  expect((await sheet(ids.slice(1))).map(({ line, text, gold }) => [line, text, gold])).toEqual([
    ['6', texts[2], "'=1+1"],
    ['7', `'${texts[3]!}`, labels[3]],
    ['8', "'@SUM(1)", labels[4]],
  ]);
  const both = await sheet(ids);
  expect(
    both.map((row) => [row['outcome (p.prompty, old)'], row['outcome (p.prompty, new)'], row.agree].join()),
  ).toEqual([...Array<string>(2).fill('wrong,right,no'), ...Array<string>(3).fill('wrong,wrong,yes')]);
  expect(await sheet(ids, '--rows', 'disagreements')).toEqual(both.slice(0, 2));
});

test.each([
  [['gone']],
  [['--format', 'pdf']],
  [['--rows', 'all']],
  [['--format', 'csv', '--rows', 'disagreements']],
])('report %s is refused', async (flags) => {
  expect(await assay(folder, ['report', ids[0]!, ...flags])).toMatchObject({ status: 2, stdout: '' });
});
