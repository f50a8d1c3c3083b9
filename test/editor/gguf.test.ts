import { cpSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { promptText } from '../support/prompts';
import { referenceModel } from '../support/reference';
import { scratchFolder } from '../support/scratch';
import { hasCodeServer, packagedVsix, startEditor } from './codeServer';

test.skipIf(!hasCodeServer())('the installed extension evaluates a GGUF file', async () => {
  const folder = scratchFolder({
    'data.csv': 'text,label\nthe film was good,y\nanother row,n\n',
    'p.prompty': promptText(
      'data: data.csv\nlabels: { y: [yes], n: [no] }',
      'user:\n{{ text }}',
      'tiny.gguf',
    ),
  });
  cpSync(referenceModel('llama.gguf'), path.join(folder, 'tiny.gguf'));
  const editor = await startEditor({ vsix: packagedVsix() });
  onTestFinished(() => editor.close());
  const { page } = editor;
  await editor.open(folder);
  await page.getByRole('treeitem', { name: 'p.prompty' }).dblclick();
  await page.locator('.codelens-decoration a:visible', { hasText: 'Evaluate' }).first().click();
  await page.locator('.codelens-decoration a:visible', { hasText: '%' }).waitFor();
  const results = page.locator('iframe.webview:visible').last().contentFrame().frameLocator('#active-frame');
  expect(await results.locator('body').innerText()).toContain('tiny.gguf (F32, cpu)');
});
