import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { assay } from '../support/cli';
import { scratchFolder } from '../support/scratch';

const rows = (amount: number) =>
  ['payee', ...Array.from({ length: amount }, (_, i) => `Shop ${i}`)].join('\n');

test('init --labels writes a prompt for a file with no gold, and says what comes next', async () => {
  const folder = scratchFolder({ 'large.csv': rows(300), 'small.csv': rows(50) });
  const read = (name: string) => readFileSync(path.join(folder, name), 'utf8');
  expect((await assay(folder, ['init', 'large.csv'])).stderr).toContain('--labels spam,other');
  const { status, stderr } = await assay(folder, ['init', 'large.csv', '--labels', 'food, other']);
  expect([status, stderr]).toEqual([0, expect.stringContaining('click Label Rows')]);
  expect(read('large.prompty')).toMatch(/split: \{ dev: 0\.4, test: 0\.4 \}[^]*labels: \[food, other\]/);
  expect(read('large.csv')).toBe(rows(300));
  expect((await assay(folder, ['eval', 'large.prompty'])).stderr).toContain('large.csv has no gold yet');

  await assay(folder, ['init', 'small.csv', '--labels', 'low,high', '--task', 'graded', '--label', 'risk']);
  expect(read('small.prompty')).toMatch(/label: risk\s+text: payee\s+task: graded/);
});

test.each([
  [['--labels', 'a'], 'at least two labels'],
  [['--labels', 'a,A'], '"A" is listed twice'],
  [['--labels', 'a,b', '--task', 'text'], 'Remove --labels or --task'],
  [['--labels', 'a,b', '--label', 'kind', '--text', 'text'], 'The gold value "c" is not a label'],
])('init %j is refused, and writes nothing', async (flags, message) => {
  const folder = scratchFolder({ 'd.csv': 'text,kind\nThe first text,c\nThe second text,\n' });
  expect((await assay(folder, ['init', 'd.csv', ...flags])).stderr).toContain(message);
  expect(existsSync(path.join(folder, 'd.prompty'))).toBe(false);
});
