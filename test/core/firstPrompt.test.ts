import path from 'node:path';
import { expect, test } from 'vitest';
import { firstModel, firstPrompt } from '../../src/core/authoring/firstPrompt';
import { tally } from '../../src/core/counting';
import { diskFiles } from '../../src/node/files';
import { planned } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

/** For a dataset with this many rows of each label. */
async function firstFor(sizes: Record<string, number>, padding = '') {
  const rows = Object.entries(sizes).flatMap(([label, size]) =>
    Array.from({ length: size }, (_, i) => `Row ${i} about ${label}${padding},${label}`),
  );
  const data = ['text,label', ...rows].join('\n');
  const folder = scratchFolder({ 'data.csv': data });
  const [file, promptFile] = [path.join(folder, 'data.csv'), path.join(folder, 'p.prompty')];
  const choices = { file, promptFile, overrides: [], gold: ['label'], text: ['text'], model: firstModel };
  const { text, note } = await firstPrompt(choices, diskFiles(folder));
  const { plans, messages } = await planned({ prompt: text, data });
  expect(messages).toEqual([]);
  if (note) expect(text).toContain(`# ${note}\n`);
  return { text, note, shown: Object.fromEntries(tally(plans[0]!.header.examples.map(({ gold }) => gold))) };
}

test('a rare label gives the examples that it has, the others keep theirs, and a note names it', async () => {
  expect(await firstFor({ billing: 60, account: 60, legal: 1, press: 5 })).toMatchObject({
    shown: { billing: 3, account: 3, press: 1 },
    note: expect.stringContaining('no example of "legal", and fewer than 3 examples of "press"') as string,
  });
});

test('with enough of every label, there is nothing to note', async () => {
  const { text, note } = await firstFor({ billing: 60, account: 60 });
  expect([text, note]).toEqual([expect.stringContaining('examples: { perLabel: 3 }'), undefined]);
});

test.each([
  ['20 labelled rows cannot spare any', { billing: 10, account: 10 }, ''],
  ['each of 40 labels', Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`topic ${i}`, 10])), ''],
  ['over 6,000 characters', { billing: 40, account: 40 }, ' word'.repeat(700)],
])('a prompt without examples says why: %s', async (cause, sizes, padding) => {
  const { shown, note } = await firstFor(sizes, padding);
  expect([shown, note]).toEqual([{}, expect.stringContaining(cause)]);
});

test('it names the text, has both parts where the file is large enough, and takes macro F1 for skewed labels', async () => {
  const [small, large] = [
    await firstFor({ billing: 60, account: 60 }),
    await firstFor({ billing: 270, legal: 30 }),
  ];
  expect(small.text).toMatch(/text: text\n +split: \{ test: 0.8 \}/);
  expect(small.text).not.toContain('metric');
  expect(large.text).toMatch(/text: text\n +split: \{ dev: 0.4, test: 0.4 \}[^]*metric: macroF1/);
});
