import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { refuse, startMockServer } from '../support/mockServer';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';
import { hasCodeServer, packagedVsix, startEditor, type Editor } from './codeServer';

const record = '{"text": "nice <b>one</b>", "label": "bad"}';
const columnData = [
  { name: 'text', data: ['nice two', 'poor two'] },
  { name: 'label', data: ['good', 'bad'] },
];

describe.skipIf(!hasCodeServer())('the installed VSIX, with other formats and a server', () => {
  let editor: Editor;
  let folder: string;
  let mock: Awaited<ReturnType<typeof startMockServer>>;
  const panel = () => editor.page.frameLocator('iframe.webview').frameLocator('#active-frame');
  const selection = () => editor.page.locator('[id="status.editor.selection"]').innerText();
  const poll = { timeout: 60_000 };
  const fromExplorer = async (file: string, command: string) => {
    await editor.page.getByRole('treeitem', { name: file }).click({ button: 'right' });
    await editor.page.getByRole('menuitem', { name: command }).hover();
    await editor.page.keyboard.press('Enter');
  };

  beforeAll(async () => {
    mock = await startMockServer(({ said, headers }, response) =>
      headers.authorization === 'Bearer the-right-key'
        ? `<i>Hm</i>.\nAnswer: ${said.includes('nice') ? 'good' : 'bad'}`
        : refuse(response, 401),
    );
    folder = scratchFolder({
      'p.prompty': promptText('data: [one.json, two.parquet]', undefined, `{ id: m, url: "${mock.url}" }`),
      'remote.prompty': promptText(
        'data: one.json',
        undefined,
        `{ id: m, url: "${mock.url.replace('127.0.0.1', '[::ffff:7f00:1]')}" }`,
      ),
      'one.json': `[{"text": "poor one", "label": "bad"}, ${record}, {"text": "NICE <b>one</b>", "label": "good"}]`,
      'two.parquet': new Uint8Array(parquetWriteBuffer({ columnData })),
      'old.csv': Buffer.from('text\nnice café\n', 'latin1'),
      'old-labelled.csv': 'my work\n',
      'new.csv': 'text\nnice three\n=poor\n',
    });
    editor = await startEditor({ vsix: packagedVsix() });
    await editor.open(folder);
    return async () => {
      mock.close();
      await editor.close();
    };
  });

  afterAll(async () => {
    mkdirSync(path.join(__dirname, 'output'), { recursive: true });
    await editor.page.screenshot({ path: path.join(__dirname, 'output', 'dataAndServers.png') });
  });

  test('nothing goes to a server that is not loopback unless the user agrees', async () => {
    await editor.page.getByRole('treeitem', { name: 'remote.prompty' }).click();
    await editor.page.locator('.codelens-decoration a', { hasText: 'Evaluate Prompt' }).click();
    await editor.page
      .getByRole('dialog')
      .filter({ hasText: 'Send rows to' })
      .getByRole('button', { name: 'Cancel' })
      .click();
    await panel().getByText('Nothing was sent').waitFor();
    expect(mock.requests).toEqual([]);
  });

  test('a refused key is reported, and Set API Key mends it', async () => {
    const { page } = editor;
    await fromExplorer('p.prompty', 'Evaluate Prompt');
    await panel().getByText('It needs a key').waitFor();
    await editor.command('Assay: Set API Key');
    await page.getByRole('option', { name: mock.origin }).click();
    await page.locator('.quick-input-box input[type=password]').fill('the-right-key');
    await page.keyboard.press('Enter');
    await panel().getByRole('button', { name: 'Evaluate Again' }).click();
    await panel().getByText('2 rows read, 2 evaluated').waitFor();
    expect(
      await panel().getByRole('group', { name: 'Datasets' }).getByRole('button').allInnerTexts(),
    ).toEqual(['one.json', 'two.parquet']);
  });

  test('a row of Parquet opens read-only', async () => {
    await panel().getByRole('button', { name: 'two.parquet:2' }).click();
    await editor.page.locator('.view-line', { hasText: 'poor two' }).waitFor();
    expect(await editor.page.getByRole('tab', { name: 'two.parquet, row 2' }).count()).toBe(1);
  });

  test("a reply stays text with its answer marked, and a JSON row's link selects its object", async () => {
    await panel().getByRole('button', { name: 'one.json', exact: true }).click();
    const row = panel()
      .getByRole('listitem')
      .filter({ hasText: /nice <b>one/ });
    await row.getByRole('button', { expanded: false }).click();
    expect([await row.getByLabel('Replies').innerText(), await row.locator('mark').innerText()]).toEqual([
      expect.stringContaining('<i>Hm</i>'),
      'good',
    ]);
    await row.getByRole('button', { name: 'one.json:1' }).click();
    await expect.poll(selection, poll).toContain(`Ln 1, Col 40 (${record.length} selected)`);
  });

  test('an edit is compared with the last run, in the panel and the CodeLens, and can be shown and taken back', async () => {
    const { page } = editor;
    const file = path.join(folder, 'p.prompty');
    await editor.command('View: Close All Editors');
    await page.getByRole('treeitem', { name: 'p.prompty' }).click();
    writeFileSync(file, readFileSync(file, 'utf8').replace('{{ text }}', '{{ text }} is nice?'));
    await page.locator('.view-line', { hasText: /is.nice/ }).waitFor();
    await page.locator('.codelens-decoration a', { hasText: 'Evaluate Prompt' }).click();
    await panel().getByText('From 100.0% to 50.0% on 2 rows').waitFor();
    await page
      .locator('.codelens-decoration a', { hasText: /two\.parquet: .*−50: no clear difference/ })
      .waitFor();
    await panel().getByRole('button', { name: 'Broke 1' }).click();
    await expect
      .poll(() => panel().getByRole('listitem').allInnerTexts(), poll)
      .toEqual([expect.stringMatching(/poor two[^]*previously bad/)]);
    await panel().getByRole('button', { name: 'Show the edit' }).click();
    await page
      .locator('.monaco-diff-editor .view-line', { hasText: /is.nice/ })
      .first()
      .waitFor();

    await page.getByRole('tab', { name: 'Assay' }).click();
    const oldest = page.getByRole('treeitem').filter({ hasText: 'one.json' }).last();
    await oldest.hover();
    await oldest.getByRole('button', { name: 'Compare Runs' }).click();
    await page.getByRole('option', { name: /one\.json/ }).click();
    await panel().getByText('From 33.3% to 33.3% on 3 rows').waitFor();
    await oldest.click({ button: 'right' });
    await page.getByRole('menuitem', { name: "Restore This Run's Prompt" }).hover();
    await page.keyboard.press('Enter');
    await page.locator('.codelens-decoration a', { hasText: /two\.parquet: .*stale/ }).waitFor();
    await editor.command('File: Save All');
    await expect.poll(() => readFileSync(file, 'utf8'), poll).not.toContain('is nice');
    await page.getByRole('tab', { name: 'Explorer' }).click();
  });

  test('Label Dataset writes the file', async () => {
    await editor.command('View: Close All Editors');
    await fromExplorer('new.csv', 'Label Dataset');
    await editor.page.getByRole('option', { name: 'p.prompty' }).click();
    await editor.page.getByRole('button', { name: 'OK' }).click();
    const out = path.join(folder, 'new-labelled.csv');
    await expect.poll(() => existsSync(out), poll).toBe(true);
    expect(readFileSync(out, 'utf8')).toBe("text,predicted,confidence\nnice three,good,\n'=poor,bad,\n");
  });

  test('Label Dataset asks how a file is saved, and before it replaces other work', async () => {
    const { page } = editor;
    const out = path.join(folder, 'old-labelled.csv');
    await fromExplorer('old.csv', 'Label Dataset');
    await page.getByRole('option', { name: 'p.prompty' }).click();
    await page.getByText('Label Dataset: data.encoding').waitFor();
    await page.keyboard.press('Enter');
    await page.getByRole('button', { name: 'OK' }).click();
    await page.getByText('already exists').first().waitFor();
    await page.getByRole('button', { name: 'OK' }).click();
    const dialog = page.getByRole('dialog').filter({ hasText: 'What it holds will be lost' });
    await dialog.waitFor();
    expect(readFileSync(out, 'utf8')).toBe('my work\n');
    await dialog.getByRole('button', { name: 'Replace' }).click();
    await expect.poll(() => readFileSync(out, 'utf8'), poll).toContain('nice café,good');
  });

  test('Inspect Dataset shows the labels and the conflicts', async () => {
    await fromExplorer('one.json', 'Inspect Dataset');
    await panel().getByText('1 of them has conflicting labels').waitFor();
    expect(await panel().getByLabel('Label distribution').innerText()).toMatch(
      /bad\s+2\s+66\.7%\s+rare\s+good\s+1/,
    );
  });
});
