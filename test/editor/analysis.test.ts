import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';
import { hasCodeServer, packagedVsix, startEditor, type Editor } from './codeServer';

// Newcombe's example: both right 20, fixed 12, broke 2, both wrong 16.
const rows = Object.entries({ 'plain,a,a': 20, 'mended,b,a': 12, 'spoilt,a,b': 2, 'refund,b,c': 16 }).flatMap(
  ([cells, times]) =>
    Array.from({ length: times }, (_, i) => `"Row ${i}, <i>""a""</i>" ${cells},a`.replace(/" (\w+)/, ' $1"')),
);
const data = `\uFEFFtext,old,new,label\r\n${rows.join('\r\n')}\r\n`;
const mixed = 'text,old,label\r\n"two\nlines",b,a\r\nother,b,b\r\n';
const settings = (file: string) => `data: ${file}\nlabels: [a, b, c]\nmodel: { column: old }`;
const chat = promptText(
  'data: data.csv\nlabels: [a, b]',
  'user:\n{{ text }}',
  path.join(__dirname, '..', 'fixtures', 'models', 'llama'),
);

describe.skipIf(!hasCodeServer())('comparing, studying and correcting, in the installed VSIX', () => {
  let editor: Editor;
  let folder: string;
  const poll = { timeout: 60_000 };
  const panel = () => editor.page.frameLocator('iframe.webview:visible').frameLocator('#active-frame');
  const lens = (hasText: string) => editor.page.locator('.codelens-decoration a:visible', { hasText });
  const listed = () => panel().getByRole('list', { name: 'Rows' }).getByRole('listitem');
  const accuracy = () => panel().getByLabel('Headline figures').innerText();
  const saved = (name: string) => readFileSync(path.join(folder, name), 'utf8');

  beforeAll(async () => {
    folder = scratchFolder({
      'data.csv': data,
      'mixed.csv': mixed,
      'p.prompty': promptText(settings('data.csv')),
      'mixed.prompty': promptText(settings('mixed.csv')),
      'chat.prompty': chat,
      's.assay.yaml': 'prompts: [chat.prompty]\nmodel.device: cpu\nvary: { data.limit: [4, 8] }\n',
    });
    editor = await startEditor({ vsix: packagedVsix(), env: { ASSAY_CACHE: scratchFolder() } });
    editor.configure({ 'files.simpleDialog.enable': true });
    await editor.open(folder);
    return () => editor.close();
  });

  test('an edit is compared with the last run, in the panel and the CodeLens', async () => {
    await editor.page.getByRole('treeitem', { name: 'p.prompty' }).dblclick();
    await lens('Evaluate Prompt').click();
    await lens('44% (31–58)').waitFor();
    writeFileSync(path.join(folder, 'p.prompty'), saved('p.prompty').replace('old', 'new'));
    await lens('stale: the prompt has changed').waitFor();
    await lens('Evaluate Prompt').click();
    await lens('+20 on the last run: better').waitFor();
    await panel().getByText('From 44.0% to 64.0% on 50 rows').waitFor();
    await panel().getByRole('button', { name: 'Broke 2' }).click();
    await expect
      .poll(() => listed().allInnerTexts(), poll)
      .toEqual(Array(2).fill(expect.stringMatching(/<i>"a"<\/i> spoilt[^]*previously a/)));
  });

  test('a word, a search and a dropdown narrow the rows', async () => {
    await panel().getByRole('button', { name: 'Words' }).click();
    await panel().getByRole('button', { name: 'refund 16 / 0' }).click();
    await expect.poll(() => listed().count(), poll).toBe(16);
    await panel().getByRole('textbox').pressSequentially('ROW 12');
    await expect.poll(() => listed().count(), poll).toBe(1);
    await panel().getByRole('button', { name: 'Clear filters' }).click();
    await expect.poll(() => panel().getByRole('textbox').inputValue(), poll).toBe('');
    await panel().getByRole('combobox', { name: 'Predicted label' }).click();
    await panel().getByRole('option', { name: 'Predicted b' }).click();
    await expect.poll(() => listed().count(), poll).toBe(2);
  });

  test('correcting a label changes that cell and the figures, and undoing it changes both back', async () => {
    await listed().filter({ hasText: 'Row 1,' }).getByRole('button', { name: 'Set gold to b' }).click();
    await expect.poll(accuracy, poll).toContain('66.0%');
    await expect.poll(() => saved('data.csv'), poll).toBe(data.replace(/(Row 1, .* spoilt",a,b),a/, '$1,b'));
    await editor.page.locator('.view-line', { hasText: 'spoilt' }).first().click();
    await editor.page.keyboard.press('Control+z');
    await expect.poll(accuracy, poll).toContain('64.0%');
    await editor.page.keyboard.press('Control+s');
    await expect.poll(() => saved('data.csv'), poll).toBe(data);
  });

  test('a row that has changed since the run is not overwritten', async () => {
    const edited = data.replace('spoilt', 'rewritten');
    writeFileSync(path.join(folder, 'data.csv'), edited);
    await listed().filter({ hasText: 'Row 0,' }).getByRole('button', { name: 'Set gold to b' }).click();
    await editor.page.getByRole('dialog', { name: /Nothing was corrected. The row from line/ }).waitFor();
    expect(saved('data.csv')).toBe(edited);
  });

  test('the page exports a report', async () => {
    await panel().getByRole('button', { name: 'Export…' }).click();
    await editor.page.getByRole('option', { name: /^Markdown,/ }).click();
    await editor.page.getByRole('button', { name: 'OK' }).click();
    // The explorer's lines move until it lists the file.
    await editor.page.getByRole('treeitem', { name: 'p-report.md', exact: true }).waitFor();
    expect(saved('p-report.md')).toContain('| Accuracy | 64.0% |');
  });

  test('a file with mixed line ends keeps them', async () => {
    await editor.showOnly('mixed.prompty');
    await lens('Evaluate Prompt').click();
    await panel().getByRole('button', { name: 'Set gold to b' }).click();
    await expect.poll(accuracy, poll).toContain('100.0%');
    expect(saved('mixed.csv')).toBe(mixed.replace('b,a', 'b,b'));
    await editor.page.getByRole('button', { name: 'Undo' }).click();
    await expect.poll(accuracy, poll).toContain('50.0%');
    expect(saved('mixed.csv')).toBe(mixed);
  });

  test("a study's CodeLens counts its runs, and its table writes one's settings into the prompt", async () => {
    await editor.showOnly('s.assay.yaml');
    await lens('Evaluate Study (2 runs)').click();
    await lens('Results of 2 runs').waitFor();
    await panel().getByRole('img', { name: 'Accuracy by data.limit' }).waitFor();
    await panel().getByRole('button', { name: 'Use limit 8' }).click();
    await editor.page.locator('.view-line', { hasText: 'data: { file: data.csv, limit: 8 }' }).waitFor();
    await panel().getByRole('button', { name: 'Open limit 4' }).click();
    await editor.page.getByRole('tab', { name: 'Results: chat.prompty' }).waitFor();
    // A study's runs are never the prompt's last result.
    await expect
      .poll(() => lens('').allInnerTexts(), poll)
      .toEqual([expect.stringContaining('Evaluate Prompt'), 'Preview', 'Improve']);
  });

  test('a study that is opened again has its warnings, and is stale for as long as its prompt differs', async () => {
    await editor.command('File: Save All');
    await editor.showOnly('s.assay.yaml');
    await lens('Results of 2 runs').click();
    await expect
      .poll(() => panel().getByRole('alert').allInnerTexts(), poll)
      .toEqual(['No row of data.csv has the label "b".']);
    await panel().getByText('Stale: the prompt has changed since these runs.').waitFor();
    writeFileSync(path.join(folder, 'chat.prompty'), chat);
    await panel().getByText('Stale:').waitFor({ state: 'detached' });
  });
});
