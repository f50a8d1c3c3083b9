import { readFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { startMockServer } from '../support/mockServer';
import { promptText } from '../support/prompts';
import { repository, scratchFolder } from '../support/scratch';
import { dataOf, rightly } from '../support/served';
import { hasCodeServer, packagedVsix, startEditor, type Editor } from './codeServer';

const messages = `[
  { "role": "system", "content": "Say \\"good\\" or \\"bad\\"." },
  { "role": "user", "content": "Review:\\n{text}" }
]
`;

describe.skipIf(!hasCodeServer())("an application's own prompt file, in the installed VSIX", () => {
  let editor: Editor;
  let folder: string;
  const poll = { timeout: 60_000 };
  const panel = () => editor.page.frameLocator('iframe.webview:visible').frameLocator('#active-frame');
  const lens = (hasText: string | RegExp) =>
    editor.page.locator('.codelens-decoration a:visible', { hasText });
  const word = (text: string) => editor.page.locator('.view-line:visible', { hasText: text }).first();
  const choose = (name: string | RegExp) => editor.page.getByRole('option', { name }).first().click();
  const saved = (name: string) => readFileSync(path.join(folder, name), 'utf8');
  const photograph = (name: string) =>
    editor.page.screenshot({
      path: path.join(repository, 'test', 'editor', 'output', `template-${name}.png`),
    });
  const typeAt = async (line: number, column: number, text: string) => {
    await word('"system"').click();
    await editor.page.keyboard.press('Control+g');
    await editor.page.keyboard.type(`${line}:${column}\n`);
    await editor.page.keyboard.insertText(text);
  };

  beforeAll(async () => {
    const mock = await startMockServer(({ body, said }) =>
      body.messages[0]!.content.startsWith('Guess') ? 'good' : rightly(said),
    );
    folder = scratchFolder({
      'data.csv': dataOf(40),
      'messages.json': messages,
      'reviews.prompty': promptText(
        `template: messages.json\ndata: data.csv\nmodel: { id: m, url: '${mock.url}' }`,
        '',
      ),
      'route.txt': 'You work at {company}. Is this good or bad?\n{review}\n',
    });
    editor = await startEditor({ vsix: packagedVsix(), env: { ASSAY_CACHE: scratchFolder() } });
    await editor.open(folder);
    await editor.page.getByRole('treeitem', { name: 'messages.json' }).dblclick();
    return async () => {
      mock.close();
      await editor.close();
    };
  });

  test('an error is at its own line, and the quick fix edits only the settings', async () => {
    await editor.page.locator('.squiggly-error').waitFor();
    await editor.command('Go to Next Problem (Error, Warning, Info)');
    await editor.page.getByText('set template.syntax to format').first().waitFor();
    await editor.page.keyboard.press('Control+.');
    await editor.page.getByText('Read it as a Python format string (in reviews.prompty)').waitFor();
    await photograph('fix');
    await editor.page.keyboard.press('Enter');
    await editor.page.locator('.squiggly-error').waitFor({ state: 'detached' });
    await editor.page.getByRole('tab', { name: 'reviews.prompty' }).waitFor();
    await editor.command('File: Save All');
    await expect.poll(() => saved('reviews.prompty'), poll).toContain('syntax: format');
    expect(saved('messages.json')).toBe(messages);
  });

  test('it has the CodeLens, and an unsaved edit is stale, evaluated and shown', async () => {
    await editor.showOnly('messages.json');
    await lens('Evaluate Prompt').click();
    await lens('100%').waitFor();
    await typeAt(2, 35, 'Guess. ');
    await lens('stale').waitFor();
    await panel().getByText('Stale: messages.json has changed').waitFor();
    await editor.page.keyboard.press('Control+Alt+Enter');
    await lens('worse').waitFor();
    await photograph('results');
    await panel().getByRole('button', { name: 'Show the edit' }).click();
    await editor.page.getByRole('tab', { name: /^messages\.json: / }).waitFor();
    await editor.page.locator('.monaco-diff-editor .char-insert').first().waitFor();
    await photograph('edit');
  });

  test('a save evaluates it, and the preview follows its edits', async () => {
    await editor.command('File: Save All');
    await expect.poll(() => saved('messages.json'), poll).toContain('Guess.');
    await editor.command('View: Close All Editors');
    editor.configure({ 'assay.evaluateOnSave': 'all' });
    await editor.open(folder);
    await editor.page.getByRole('treeitem', { name: 'messages.json' }).dblclick();
    await lens('Preview').click();
    await typeAt(2, 35, 'Be fair. ');
    await panel().getByText('Be fair. Guess.').waitFor();
    await photograph('preview');
    await editor.page.keyboard.press('Control+s');
    await lens('better').waitFor();
  });

  test('Evaluate Prompt on a new file writes its settings beside it', async () => {
    await editor.showOnly('route.txt');
    await word('company').waitFor();
    await editor.command('Assay: Evaluate Prompt');
    await editor.page.getByRole('option', { name: 'Write Settings Beside It' }).waitFor();
    await photograph('offer');
    await choose('Write Settings Beside It');
    await choose('data.csv');
    await choose('The Same Text for Every Row');
    await editor.page.getByText('What does the application pass as company?').first().waitFor();
    await editor.page.keyboard.type('Acme\n');
    await choose(/^text/);
    await editor.page.getByPlaceholder('Models run on this machine').fill('some/model');
    await choose('some/model');
    await lens('route.prompty').waitFor();
    expect(saved('route.prompty')).toContain('template: { file: route.txt, syntax: format }');
    await lens('Preview').click();
    await panel().getByText('Acme').first().waitFor();
  });
});
