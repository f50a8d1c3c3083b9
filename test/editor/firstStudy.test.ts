import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { refuse, startMockServer } from '../support/mockServer';
import { promptText, reviews } from '../support/prompts';
import { scratchFolder } from '../support/scratch';
import { hasCodeServer, packagedVsix, startEditor } from './codeServer';

test.skipIf(!hasCodeServer())(
  "a workspace's first study can be evaluated, asks for consent once, and outlasts a bad model",
  async () => {
    const server = await startMockServer(({ body }, response) =>
      body.model === 'gone' ? refuse(response, 404, 'No such model') : 'good',
    );
    onTestFinished(() => server.close());
    const outside = scratchFolder({ 'p.prompty': promptText(), 'data.csv': reviews });
    const folder = path.join(outside, 'workspace');
    mkdirSync(folder);
    writeFileSync(path.join(folder, 'notes.txt'), '');
    const editor = await startEditor({ vsix: packagedVsix() });
    onTestFinished(() => editor.close());
    const { page } = editor;
    const lens = (hasText: string) => page.locator('.codelens-decoration a:visible', { hasText });
    await editor.open(folder);
    await page.getByRole('treeitem', { name: 'notes.txt' }).dblclick();
    // The study must appear only after the editor's start, when it looks for files that activate an extension.
    await editor.command('Developer: Show Running Extensions');
    await page
      .getByText(/Activation: \d+/)
      .first()
      .waitFor();

    const models = ['gone', 'one', 'two'].map((id) => ({ id, url: server.url }));
    writeFileSync(
      path.join(folder, 's.assay.yaml'),
      `prompts: ../p.prompty\nmodels: ${JSON.stringify(models)}\n`,
    );
    await editor.showOnly('s.assay.yaml');
    await lens('Evaluate Study (3 runs)').click();
    await page.getByRole('button', { name: 'Send', exact: true }).click();
    await lens('2 of 3 runs finished, 1 failed').waitFor();
    await editor.showOnly('s.assay.yaml');
    await lens('2 of 3 runs finished').click();
    const panel = page.frameLocator('iframe.webview:visible').frameLocator('#active-frame');
    expect(await panel.getByRole('alert').innerText()).toMatch(
      /1 run failed: .*No such model[^]*p\.prompty, gone/,
    );
  },
);
