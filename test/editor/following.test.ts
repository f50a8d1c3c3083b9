import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from 'vitest';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';
import { hasCodeServer, packagedVsix, startEditor, type Editor } from './codeServer';

const rows = Array.from(
  { length: 20 },
  (_, i) => `Ticket number ${i},${i < 14 ? 'b' : 'a'},${i < 10 ? 'b' : 'a'}`,
);
const data = `text,guess,label\n${rows.join('\n')}\n`;

describe.skipIf(!hasCodeServer())('following files through edits, in the installed VSIX', () => {
  let editor: Editor;
  let folder: string;
  const poll = { timeout: 60_000 };
  const panel = () => editor.page.frameLocator('iframe.webview:visible').frameLocator('#active-frame');
  const lens = (hasText: string) => editor.page.locator('.codelens-decoration a:visible', { hasText });
  const saved = (name: string) => readFileSync(path.join(folder, name), 'utf8');
  const rename = async (from: string, to: string) => {
    await editor.page.getByRole('treeitem', { name: from, exact: true }).click();
    await editor.page.getByRole('treeitem', { name: from, exact: true }).click({ button: 'right' });
    await editor.page.getByRole('menuitem', { name: 'Rename...' }).click({ delay: 200 });
    await editor.page.locator('.explorer-item input').fill(to);
    await editor.page.keyboard.press('Enter');
  };

  beforeAll(async () => {
    folder = scratchFolder({
      'data.csv': data,
      'p.prompty': promptText('data: data.csv\nmodel: { column: guess }'),
    });
    editor = await startEditor({ vsix: packagedVsix(), env: { ASSAY_CACHE: scratchFolder() } });
    await editor.open(folder);
    await editor.page.getByRole('treeitem', { name: 'p.prompty' }).dblclick();
    await lens('Evaluate Prompt').click();
    await lens('80%').waitFor();
    return () => editor.close();
  });

  test('clicking again in one place corrects no other row, and a changed prompt is still stale', async () => {
    const offer = panel().getByRole('button', { name: 'Set gold to b' }).first();
    await offer.click({ trial: true });
    const { x, y } = (await offer.boundingBox())!;
    for (const pause of [50, 2000, 1000]) {
      await editor.page.mouse.click(x + 20, y + 5);
      await setTimeout(pause);
    }
    await panel().getByText('follow 1 gold label').waitFor();
    await expect.poll(() => saved('data.csv'), poll).toBe(data.replace('10,b,a', '10,b,b'));
    expect(await panel().getByText('Stale:').count()).toBe(0);
    writeFileSync(path.join(folder, 'p.prompty'), `${saved('p.prompty')}More.\n`);
    await panel().getByText('Stale: the prompt has changed').waitFor();
  });

  test('runs follow a renamed prompt and dataset, and the path is offered', async () => {
    await rename('p.prompty', 'q.prompty');
    await editor.page.getByRole('tab', { name: 'Results: q.prompty' }).waitFor();
    await rename('data.csv', 'gold.csv');
    await editor.page.getByRole('button', { name: 'Update Paths' }).click();
    await expect.poll(() => saved('q.prompty'), poll).toContain('data: gold.csv');
    await editor.showOnly('q.prompty');
    await lens('Evaluate Prompt').click();
    await panel().getByText('The same predictions').waitFor();
  });

  test('a comparison goes when its other run is deleted', async () => {
    const runs = path.join(folder, '.assay', 'runs');
    rmSync(path.join(runs, readdirSync(runs).sort()[0]!));
    await expect.poll(() => panel().getByText('The same predictions').count(), poll).toBe(0);
  });
});
