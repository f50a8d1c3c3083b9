import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { promptText } from '../support/prompts';
import { referenceModel } from '../support/reference';
import { scratchFolder } from '../support/scratch';
import { hasCodeServer, packagedVsix, startEditor } from './codeServer';

const tags = ['a', 'a;b', 'b'];
const data = [
  'text,label',
  ...Array.from({ length: 12 }, (_, i) => `Row ${i} here,${tags[i % 3]!}`),
  '',
].join('\n');

test.skipIf(!hasCodeServer())(
  'several labels are corrected, given a threshold and frozen, in the installed VSIX',
  async () => {
    const prompt = promptText(
      'data: data.csv\ntask: multiple',
      undefined,
      JSON.stringify(referenceModel('llama')),
    );
    const folder = scratchFolder({ 'data.csv': data, 'p.prompty': prompt });
    const saved = (name: string) => readFileSync(path.join(folder, name), 'utf8');
    const editor = await startEditor({ vsix: packagedVsix() });
    onTestFinished(() => editor.close());
    editor.configure({ 'files.simpleDialog.enable': true });
    const { page } = editor;
    const panel = page.frameLocator('iframe.webview:visible').frameLocator('#active-frame');
    await editor.open(folder);
    await page.getByRole('treeitem', { name: 'p.prompty' }).dblclick();
    await page.locator('.codelens-decoration a:visible', { hasText: 'Evaluate Prompt' }).click();
    await panel.getByRole('button', { name: 'Evaluate Again' }).waitFor();

    const row = panel
      .getByRole('list', { name: 'Rows' })
      .getByRole('listitem')
      .filter({ hasText: 'Row 0 here' });
    await row.getByRole('button').first().click();
    await row.getByRole('checkbox', { name: 'b' }).click();
    await row.getByRole('button', { name: 'Correct in the Dataset' }).click();
    await expect
      .poll(() => saved('data.csv'), { timeout: 60_000 })
      .toBe(data.replace('Row 0 here,a', 'Row 0 here,a;b'));

    await panel.getByRole('button', { name: 'Thresholds' }).click();
    await panel
      .getByRole('button', { name: /^Threshold \d/ })
      .first()
      .press('Enter');
    await page.locator('.view-line', { hasText: 'threshold' }).first().waitFor();
    await editor.command('Assay: Freeze Classifier');
    await page.getByRole('button', { name: 'OK', exact: true }).click();
    await page.getByText('Wrote p.assay.json').first().waitFor();
    expect(JSON.parse(saved('p.assay.json'))).toMatchObject({
      task: 'multiple',
      fitted: { thresholds: [expect.any(Number), null] },
    });
  },
);
