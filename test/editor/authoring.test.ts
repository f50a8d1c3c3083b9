import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { RunStore } from '../../src/node/store/runStore';
import { evalJson } from '../support/cli';
import { startMockHub } from '../support/mockHub';
import { promptText } from '../support/prompts';
import { referenceModel } from '../support/reference';
import { scratchFolder } from '../support/scratch';
import { hasCodeServer, packagedVsix, startEditor, type Editor } from './codeServer';

const markup = '<img src=x onerror=document.body.remove()> [run](command:assay.openExample) $(bug)';
const lines = (length: number, rowOf: (i: number) => string) =>
  Array.from({ length }, (_, i) => `${rowOf(i)}\n`).join('');
const theirs =
  '---\nmodel:\n  api: chat\n  configuration: { key: "${env:NOT_SET}" }\n---\nuser:\nRate {{ response }}\n';
const files = {
  'notes.csv': `id,body,mood\n${lines(20, (i) => `${i},${markup} ${i},${i % 2 ? 'glad' : '<b>sad</b>'}`)}`,
  'long.csv': `text,label\n${lines(1500, (i) => `${`${i} `.repeat(40)},${'yn'[i % 2]!}`)}`,
  'p.prompty': promptText('data: long.csv', undefined, 'test/tiny'),
  'theirs.prompty': theirs,
};

describe.skipIf(!hasCodeServer())('writing prompts, in the installed VSIX', () => {
  let editor: Editor;
  let folder: string;
  let hub: Awaited<ReturnType<typeof startMockHub>>;
  let env: NodeJS.ProcessEnv;
  const poll = { timeout: 60_000 };
  const panel = () => editor.page.frameLocator('iframe.webview:visible').frameLocator('#active-frame');
  const lens = (hasText: string) => editor.page.locator('.codelens-decoration a:visible', { hasText });
  const option = (name: string | RegExp) => editor.page.getByRole('option', { name });
  const engines = () => editor.processes().filter((line) => line.endsWith('engine.js')).length;

  beforeAll(async () => {
    hub = await startMockHub(referenceModel('llama'));
    folder = scratchFolder(files);
    env = { HF_ENDPOINT: hub.endpoint, HF_HUB_CACHE: scratchFolder(), ASSAY_CACHE: scratchFolder() };
    editor = await startEditor({ vsix: packagedVsix(), env });
    editor.configure({ 'assay.newPromptModel': 'test/tiny' });
    await editor.open(folder);
    await editor.page.getByRole('tab', { name: 'Assay' }).waitFor();
    return async () => {
      hub.close();
      await editor.close();
    };
  });

  test('from a bare CSV to a result without typing, and with the size of the download said first', async () => {
    const { page } = editor;
    await page.getByRole('treeitem', { name: 'notes.csv' }).click({ button: 'right' });
    await page.getByRole('menuitem', { name: 'New Prompt from Dataset' }).hover();
    await page.keyboard.press('Enter');
    await lens('Evaluate Prompt').click();
    await page
      .getByRole('dialog')
      .getByText(/test\/tiny is a download of \d+ kB/)
      .waitFor();
    expect(hub.downloads).not.toContain('model.safetensors');
    await page.getByRole('dialog').getByRole('button', { name: 'Download' }).click();
    await panel().getByText('20 rows read, 20 evaluated.').waitFor();
    await lens('no better than always').waitFor();
  });

  test('mistakes are marked in the dataset, where labels stay text', async () => {
    const { page } = editor;
    const [run] = (await new RunStore(path.join(folder, '.assay')).list()).runs;
    await panel()
      .getByRole('button', { name: /^notes\.csv:/ })
      .first()
      .click();
    await expect
      .poll(() => page.locator('.glyph-margin-widgets .cgmr').count(), poll)
      .toBe(Math.round(20 * (1 - run!.ending!.headline.accuracy!)));
    await editor.command('Show or Focus Hover');
    await expect
      .poll(() => page.locator('.monaco-hover:visible').innerText(), poll)
      .toMatch(/predicted[^]*gold/);
    expect(await page.locator('.monaco-hover:visible').innerText()).toContain('<b>sad</b>');
    await page.keyboard.press('Escape');
  });

  test('a mistake is previewed with one click, follows typing, and can be tried', async () => {
    const { page } = editor;
    await panel().getByRole('button', { name: 'Preview' }).first().click();
    await panel().getByText('The total includes').waitFor();
    expect(await panel().locator('.turns mark').last().innerText()).toContain(markup);
    await panel().getByRole('button', { name: 'Try This Row' }).click();
    await panel().getByText('from the cache').waitFor();
    await panel().getByRole('img', { name: 'wrong' }).waitFor();

    await page.getByRole('tab', { name: /^notes\.prompty/ }).click();
    await page.keyboard.press('Control+End');
    await page.keyboard.type('Well?');
    await panel().getByText('Well?').waitFor();
    expect(await panel().getByLabel('Answer').count()).toBe(0);
    await lens('stale: the prompt has changed').waitFor();
    await page.keyboard.press('Control+s');
  });

  test("someone else's prompt is set up in a study beside it, and is left as it was", async () => {
    await editor.showOnly('theirs.prompty');
    await lens('Evaluate Prompt').click();
    await option('notes.csv').click();
    await option('test/tiny').click();
    await option('In a Study Beside It').click();
    await panel().getByText('1 run on 1 model').waitFor();
    await lens('Evaluate Study (1 run)').waitFor();
    expect(readFileSync(path.join(folder, 'theirs.assay.yaml'), 'utf8')).toBe(
      'prompts: [theirs.prompty]\ndata: { file: notes.csv, label: mood, inputs: { response: body } }\nmodel: test/tiny\n',
    );
    expect(readFileSync(path.join(folder, 'theirs.prompty'), 'utf8')).toBe(theirs);
  });

  test("after a reload mid-run, no engine is left, and evaluating again ends with an unbroken run's figures", async () => {
    const { page } = editor;
    const store = new RunStore(path.join(folder, '.assay'));
    await editor.showOnly('p.prompty');
    await lens('Evaluate Prompt').click();
    await page
      .locator('.statusbar-item', { hasText: /p\.prompty: .* of 1,500 rows.* tiny \(int8, cpu\)/ })
      .waitFor();
    await page.keyboard.press('F1');
    await page.getByRole('textbox', { name: /command/ }).fill('>View: Close All Editors');
    await page.keyboard.press('Enter');
    expect(engines()).toBeGreaterThan(0);
    await Promise.all([page.waitForEvent('load'), editor.command('Developer: Reload Window')]);
    await expect.poll(engines, poll).toBe(0);
    expect((await store.list()).runs[0]!.ending?.status).not.toBe('finished');

    editor.configure({ 'assay.keepModelMinutes': 0 });
    await page.getByRole('treeitem', { name: 'p.prompty', exact: true }).dblclick();
    await lens('Evaluate Prompt').click();
    // A terminal works on the same store and model meanwhile.
    const [beside, unbroken] = await Promise.all(
      [folder, scratchFolder(files)].map((cwd) => evalJson(cwd, [], env)),
    );
    await lens('the last run').waitFor({ timeout: 120_000 });
    await lens('Evaluate Prompt').waitFor({ timeout: 120_000 });
    const { runs } = await store.list();
    expect(runs.slice(0, 2).map(({ ending }) => ending!.headline.macroF1)).toEqual([
      unbroken!.macroF1,
      unbroken!.macroF1,
    ]);
    expect(beside!.computed).toBeLessThan(1500);
  });

  test('an idle engine ends, and so gives its memory back', async () => {
    // The one that is left keeps a tokenizer, and has no model.
    await expect.poll(engines, poll).toBeLessThanOrEqual(1);
    await editor.command('Assay: Evaluate Without Cache');
    await expect.poll(engines, poll).toBe(2);
    await editor.command('Assay: Cancel Evaluation');
    await expect.poll(engines, poll).toBe(1);
  });

  test("the walkthrough's step is complete once the example is open, and not the next", async () => {
    const { page } = editor;
    await editor.open(scratchFolder());
    await page.getByRole('tab', { name: 'Assay' }).waitFor();
    await editor.command('Welcome: Open Walkthrough');
    await option('Get Started with Assay').click();
    await page.getByRole('button', { name: 'Open Example' }).click();
    await lens('Evaluate Prompt').waitFor();
    await page.locator('.codicon.complete[data-done-step-id$="#example"]').waitFor();
    expect(await page.locator('.codicon.complete[data-done-step-id$="#comparison"]').count()).toBe(0);
  });
});

test.skipIf(!hasCodeServer())(
  'in an untrusted workspace, results open and errors show, and nothing is evaluated',
  async () => {
    const folder = scratchFolder({
      'data.csv': 'text,guess,label\na,x,x\nb,x,y\n',
      'p.prompty': promptText('data: data.csv\nlabels: [x, y, z]', undefined, '{ column: guess }'),
    });
    await evalJson(folder);
    const editor = await startEditor({ vsix: packagedVsix(), asksForTrust: true });
    try {
      const { page } = editor;
      editor.configure({ 'security.workspace.trust.startupPrompt': 'never' });
      await editor.open(folder);
      await page.getByRole('treeitem', { name: 'p.prompty' }).dblclick();
      await page.locator('.squiggly-warning').waitFor();
      await page.locator('.codelens-decoration a', { hasText: '50%' }).click();
      await page
        .frameLocator('iframe.webview')
        .frameLocator('#active-frame')
        .getByRole('button', { name: 'Evaluate Again' })
        .click();
      await page
        .locator('.notification-toast', { hasText: 'Evaluating needs a trusted workspace.' })
        .waitFor();
      expect(readdirSync(path.join(folder, '.assay', 'runs')).length).toBe(1);
    } finally {
      await editor.close();
    }
  },
);
