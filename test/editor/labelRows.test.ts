import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../support/scratch';
import { hasCodeServer, packagedVsix, startEditor, type Editor } from './codeServer';

/** The server's command line names its own folder, and its session holds all that it started. */
function killExtensionHosts(editor: Editor): void {
  const [server] = editor.processes();
  const all = execFileSync('ps', ['-eww', '-o', 'pid=,sid=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => {
      const [, pid, session, command = ''] = /^\s*(\d+)\s+(\d+) (.*)/.exec(line) ?? [];
      return { pid, session, command };
    });
  const { session } = all.find(({ command }) => command === server)!;
  const hosts = all.filter((one) => one.session === session && one.command.includes('--type=extensionHost'));
  expect(hosts).not.toEqual([]);
  for (const { pid } of hosts) process.kill(Number(pid), 'SIGKILL');
}

test.skipIf(!hasCodeServer())(
  'from a bare CSV to gold, through unsaved edits, a reload and a killed window',
  async () => {
    const texts = Array.from({ length: 300 }, (_, i) => `Shop ${i}`);
    const folder = scratchFolder({ 'shops.csv': `\uFEFFpayee\r\n${texts.join('\r\n')}\r\n` });
    const file = path.join(folder, 'shops.csv');
    const editor = await startEditor({ vsix: packagedVsix() });
    onTestFinished(() => editor.close());
    const { page } = editor;
    const panel = page.frameLocator('iframe.webview:visible').frameLocator('#active-frame');
    const row = panel.getByRole('region', { name: 'Row', exact: true });
    const gold = new Map<string, string>();
    const label = async (amount: number) => {
      for (let i = 0; i < amount; i++) {
        gold.set(await row.locator('dd').innerText(), i % 2 ? 'other' : 'food');
        await page.keyboard.press(i % 2 ? '2' : '1');
      }
      await panel.getByText(`${gold.size} of 300 rows labelled`).waitFor();
    };
    const expectSaved = () =>
      expect
        .poll(() => readFileSync(file, 'utf8'), { timeout: 60_000 })
        .toBe(`\uFEFFpayee,label\r\n${texts.map((text) => `${text},${gold.get(text) ?? ''}\r\n`).join('')}`);

    await editor.open(folder);
    await page.getByRole('tab', { name: 'Assay' }).waitFor();
    await page.getByRole('treeitem', { name: 'shops.csv' }).dblclick();
    await editor.command('Assay: New Prompt from Dataset');
    await page.getByText('Which labels will you give').waitFor();
    await page.keyboard.type('food, other\n');
    await page.getByRole('option', { name: 'One Label' }).click();
    await panel.getByText(/Labelling \d+ rows would give/).waitFor();
    await label(80);
    await expectSaved();
    await page.locator('.codelens-decoration a:visible', { hasText: 'Label Rows' }).waitFor();

    await page.getByRole('tab', { name: /^shops\.csv/ }).click();
    await page.locator('.view-line', { hasText: 'payee,label' }).click();
    await page.keyboard.type('s');
    await row.click();
    await label(2);
    await panel.getByText('has unsaved edits in the editor').waitFor();
    await page.locator('.view-line', { hasText: 'payee,labels' }).click();
    await editor.command('File: Revert File');
    await expectSaved();

    await row.click();
    await page.keyboard.press('ArrowRight');
    await panel.getByText('Show 1 Skipped').waitFor();
    const next = await row.innerText();
    await editor.command('Developer: Reload Window');
    await page.waitForEvent('load');
    await panel.getByText('Show 1 Skipped').waitFor();
    expect(await row.innerText()).toBe(next);

    // So that these labels are certainly not in the file when the window dies.
    chmodSync(file, 0o444);
    await row.click();
    await label(5);
    killExtensionHosts(editor);
    chmodSync(file, 0o644);
    expect(readFileSync(file, 'utf8').match(/food|other/g)).toHaveLength(82);
    await editor.open(folder);
    await expectSaved();
  },
);
