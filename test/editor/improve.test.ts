import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { learnsFromExamples, parityProject } from '../support/improvable';
import { startMockServer } from '../support/mockServer';
import { scratchFolder } from '../support/scratch';
import { hasCodeServer, packagedVsix, startEditor } from './codeServer';

test.skipIf(!hasCodeServer())(
  'Improve Prompt writes nothing until it is accepted, never over an edit, and leads to the test',
  async () => {
    const server = await startMockServer(learnsFromExamples);
    onTestFinished(() => server.close());
    const folder = scratchFolder(parityProject(server.url, '\nexamples: { from: train.csv, count: 0 }'));
    const file = path.join(folder, 'p.prompty');
    const original = readFileSync(file, 'utf8');
    const editor = await startEditor({ vsix: packagedVsix() });
    onTestFinished(() => editor.close());
    editor.configure({ 'assay.improve.plain': true });
    const { page } = editor;
    const panel = () =>
      page.locator('iframe.webview:visible').last().contentFrame().frameLocator('#active-frame');
    const click = (name: string) => panel().getByRole('button', { name }).click();
    await editor.open(folder);
    await page.getByRole('treeitem', { name: 'p.prompty' }).dblclick();
    await page.locator('.codelens-decoration a:visible', { hasText: 'Improve' }).click();

    await page.getByText('The search sends at most 2,000 requests').first().waitFor();
    expect(server.requests).toEqual([]);
    await page.getByRole('button', { name: 'Start', exact: true }).click();
    expect(await panel().getByLabel('Result').innerText()).toMatch(
      /to 100\.0%[^]*Show 2 examples of each label/,
    );
    expect(await panel().getByLabel('Difference from your prompt').innerText()).toContain('+{% for example');
    expect(readFileSync(file, 'utf8')).toBe(original);

    writeFileSync(file, `${original}An edit.\n`);
    await page.getByText('An edit.').waitFor();
    await click('Accept');
    await page.getByText('was edited after the search began').first().waitFor();
    writeFileSync(file, original);
    await page.getByText('An edit.').waitFor({ state: 'detached' });
    await click('Accept');
    await click('Evaluate on Test');
    expect(readFileSync(file, 'utf8')).toContain('{% for example in examples %}');
    await page.locator('.codelens-decoration a:visible', { hasText: /100/ }).waitFor();
  },
);
