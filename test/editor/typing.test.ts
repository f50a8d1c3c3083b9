import { readFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { RunStore } from '../../src/node/store/runStore';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';
import { hasCodeServer, packagedVsix, startEditor, type Editor } from './codeServer';

const column = promptText('data: data.csv', undefined, '{ column: guess }');
const theirs = '---\nmodel: # ours\n  api: chat\n---\nuser:\n{{ text }}\n';

describe.skipIf(!hasCodeServer())('typing, key by key', () => {
  let editor: Editor;
  let folder: string;
  const poll = { timeout: 30_000 };
  const saved = (name: string) => readFileSync(path.join(folder, name), 'utf8');
  const runs = async () => (await new RunStore(path.join(folder, '.assay')).list()).runs.length;

  beforeAll(async () => {
    folder = scratchFolder({
      'data.csv': 'text,guess,label\na,x,x\nb,x,y\n',
      'p.prompty': column,
      'theirs.prompty': theirs,
      'empty.prompty': '',
    });
    editor = await startEditor({
      vsix: packagedVsix(),
      env: { HF_HUB_CACHE: scratchFolder(), ASSAY_CACHE: scratchFolder() },
    });
    editor.configure({
      'files.autoSave': 'afterDelay',
      'files.autoSaveDelay': 100,
      'assay.evaluateOnSave': 'all',
    });
    await editor.open(folder);
    await editor.page.getByRole('tab', { name: 'Assay' }).waitFor();
    return () => editor.close();
  });

  const open = async (name: string) => {
    await editor.showOnly(name);
    await editor.page.locator('.codelens-decoration a:visible', { hasText: 'Evaluate Prompt' }).waitFor();
    await editor.page.keyboard.press('Control+End');
  };

  test('tags and prose come out as they were typed, and only a deliberate save evaluates', async () => {
    const { page } = editor;
    await open('p.prompty');
    const lines = ['{% if text %}{{ text }}{% endif %}{# note #}', 'Be a fair judge', 'examples', 'Done.'];
    for (const line of lines) {
      await page.keyboard.type(line, { delay: 30 });
      // Long enough for a list of suggestions to open.
      await page.waitForTimeout(500);
      await page.keyboard.press('Enter');
    }
    await expect.poll(() => saved('p.prompty'), poll).toBe(`${column}${lines.join('\n')}\n`);
    // The editor drops a save that is asked for while the same text is still being saved.
    await page.waitForTimeout(2000);
    expect(await runs()).toBe(0);
    await page.keyboard.press('Control+s');
    await expect.poll(runs, poll).toBe(1);
  });

  test("Choose Model takes a typed id, and leaves another tool's model alone", async () => {
    await open('theirs.prompty');
    await editor.command('Assay: Choose Model');
    await editor.page.getByRole('option', { name: /SmolLM2-135M/ }).waitFor();
    await editor.page.keyboard.type('HuggingFaceTB/SmolLM2-360M');
    await editor.page.getByRole('option', { name: /360M, from Hugging Face, as typed/ }).waitFor();
    await editor.page.keyboard.press('Enter');
    await expect
      .poll(() => saved('theirs.prompty'), poll)
      .toBe(theirs.replace('chat\n', 'chat\nmetadata:\n  assay:\n    model: HuggingFaceTB/SmolLM2-360M\n'));
  });

  test("a snippet's name and Tab inserts it", async () => {
    await open('empty.prompty');
    await editor.page.keyboard.type('judge', { delay: 100 });
    await editor.page.keyboard.press('Tab');
    await expect.poll(() => saved('empty.prompty'), poll).toContain('positive: Correct');
  });
});
