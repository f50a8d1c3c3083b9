import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { assay } from '../support/cli';
import { scratchFolder } from '../support/scratch';
import { hasCodeServer, packagedVsix, startEditor, type Editor } from './codeServer';

const prompt = `---
name: Film reviews
model: HuggingFaceTB/SmolLM2-135M-Instruct
metadata:
  assay:
    data: reviews.csv
    labels: [positive, negative]
    examples: { from: train.csv, perLabel: 2 }
---
system:
Say whether the review is positive or negative.
{% for example in examples %}
user:
{{ example.text }}
assistant:
{{ example.expected }}
{% endfor %}
user:
{{ text }}
`;

// Its gold is wrong on purpose, so that any sensible model makes this mistake.
const plantedRecord = '"A wonderful, beautiful film.\nI loved it, <b>great</b> and excellent!",negative';
const files = {
  'reviews.prompty': prompt,
  'train.csv':
    'text,label\nA lovely film.,positive\nGreat fun.,positive\nA terrible film.,negative\nI hated it.,negative\n',
  'reviews.csv': `text,label\nI loved every minute.,positive\n"Awful.\nA terrible waste.",negative\n${plantedRecord}\nA great story.,positive\n`,
};

describe.skipIf(!hasCodeServer())('the installed VSIX, on a real model', () => {
  let editor: Editor;
  let folder: string;
  const panel = () => editor.page.frameLocator('iframe.webview').frameLocator('#active-frame');
  const lens = (hasText: string | RegExp) => editor.page.locator('.codelens-decoration a', { hasText });
  const plantedRow = () => panel().getByRole('listitem').filter({ hasText: 'A wonderful' });
  const selection = () => editor.page.locator('[id="status.editor.selection"]').innerText();
  const poll = { timeout: 60_000 };

  beforeAll(async () => {
    folder = scratchFolder(files);
    // Downloaded here, so that the editor asks nothing whichever models this machine has.
    await assay(scratchFolder(files), ['eval', 'reviews.prompty']);
    editor = await startEditor({ vsix: packagedVsix() });
    await editor.open(folder);
    return () => editor.close();
  });

  afterAll(async () => {
    mkdirSync(path.join(__dirname, 'output'), { recursive: true });
    await editor.page.screenshot({ path: path.join(__dirname, 'output', 'journey.png') });
  });

  test('the CodeLens evaluates, and then shows the result', async () => {
    await editor.page.getByRole('treeitem', { name: 'reviews.prompty' }).click();
    await lens('Evaluate Prompt').click();
    await panel().getByText('4 rows read, 4 evaluated.').waitFor({ timeout: 500_000 });
    await lens('75% (30–95) on 4 rows of reviews.csv').waitFor();
    await panel().getByText('Accuracy', { exact: true }).hover();
    expect(await panel().getByRole('tooltip').innerText()).toContain('3 of 4 rows are right');
  });

  test('a matrix cell filters the rows, and a row shows its messages and probabilities as text', async () => {
    await panel().getByRole('button', { name: 'Gold negative, predicted positive: 1 row' }).click();
    await expect.poll(() => panel().getByRole('listitem').count(), poll).toBe(1);
    await plantedRow().getByRole('button', { expanded: false }).click();
    expect(await plantedRow().getByLabel('Messages').innerText()).toContain(
      'I loved it, <b>great</b> and excellent!',
    );
    expect(await plantedRow().getByLabel('Probabilities').innerText()).toMatch(
      /positive\s+[\d.>]+%\s+negative \(gold\)/,
    );
  });

  test("the row's link selects its whole record", async () => {
    await plantedRow().getByRole('button', { name: 'reviews.csv:5' }).click();
    await expect.poll(selection, poll).toContain(`Ln 5, Col 1 (${plantedRecord.length} selected)`);
  });

  test('and still does after rows were inserted above it', async () => {
    const file = path.join(folder, 'reviews.csv');
    writeFileSync(file, readFileSync(file, 'utf8').replace('\n', '\n"Inserted\n\nrow.",positive\n'));
    await editor.page.locator('.view-line', { hasText: 'Inserted' }).click();
    await plantedRow().getByRole('button', { name: 'reviews.csv:5' }).click();
    await expect.poll(selection, poll).toContain(`Ln 8, Col 1 (${plantedRecord.length} selected)`);
  });

  test('evaluating again computes the new row only, and the panel comes back after a reload', async () => {
    await panel().getByRole('button', { name: 'Evaluate Again' }).click();
    await panel().getByText('1 computed, 4 from the cache').waitFor();
    await panel().getByRole('button', { name: 'Evaluate Again' }).waitFor();
    await editor.page.getByRole('tab', { name: 'Assay' }).click();
    // The command saves the window's state first, which the browser's own reload does not wait for.
    await editor.page.keyboard.press('F1');
    await editor.page.getByRole('textbox', { name: /command/ }).fill('>Developer: Reload Window');
    await editor.page.getByRole('option', { name: 'Developer: Reload Window' }).waitFor();
    await Promise.all([editor.page.waitForEvent('load'), editor.page.keyboard.press('Enter')]);
    await panel().getByText('5 evaluated').waitFor();
    expect(await panel().getByRole('heading', { level: 1 }).innerText()).toBe('Film reviews');
  });

  test('the side bar opens and deletes runs', async () => {
    const runs = editor.page.getByRole('treeitem').filter({ hasText: 'SmolLM2-135M' });
    await expect.poll(() => runs.count(), poll).toBe(2);
    await runs.last().click();
    await panel().getByText('4 rows read').waitFor();
    await runs.last().hover();
    await runs.last().getByRole('button', { name: 'Delete Run' }).click();
    await editor.page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
    await expect.poll(() => runs.count(), poll).toBe(1);
  });

  test('Choose Model lists what is stored and what fits, and writes the choice into the prompt', async () => {
    const { page } = editor;
    await page.getByRole('treeitem', { name: 'reviews.prompty' }).click({ button: 'right' });
    await page.getByRole('menuitem', { name: 'Choose Model' }).hover();
    await page.keyboard.press('Enter');
    await page.getByRole('option', { name: /SmolLM2-135M-Instruct.* on disk, ready as int8/ }).waitFor();
    await page.getByRole('option', { name: /Llama-3.2-1B-Instruct.* to download, fits as int8/ }).click();
    await page.locator('.view-line', { hasText: 'Llama-3.2-1B-Instruct' }).waitFor();
    await lens('stale: the prompt has changed').waitFor();
  });

  test('an empty side bar offers the example', async () => {
    await editor.open(scratchFolder());
    await editor.page.getByRole('tab', { name: 'Assay' }).click();
    await editor.page.getByRole('button', { name: 'Open Example' }).click();
    await lens('Evaluate Prompt').waitFor();
    await expect
      .poll(() => editor.page.getByRole('treeitem', { name: /-shot\.prompty/ }).count(), poll)
      .toBe(2);
  });
});
