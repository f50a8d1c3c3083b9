import assert from 'node:assert/strict';
import { renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import { workOf } from '../../src/core/runs/describe';
import { messagesOf } from '../../src/core/runs/run';
import { RunStore } from '../../src/node/store/runStore';

// Runs inside the extension host, on the workspace that `host.test.ts` makes.

const folder = vscode.workspace.workspaceFolders![0]!.uri.fsPath;
const store = new RunStore(path.join(folder, '.assay'));
const prompt = vscode.Uri.file(path.join(folder, 'p.prompty'));

async function lastRun() {
  return store.read((await store.list()).runs[0]!.header.id);
}

async function replace(from: string, to: string, uri = prompt) {
  const document = await vscode.workspace.openTextDocument(uri);
  const start = document.getText().indexOf(from);
  const edit = new vscode.WorkspaceEdit();
  edit.replace(
    uri,
    new vscode.Range(document.positionAt(start), document.positionAt(start + from.length)),
    to,
  );
  assert.ok(await vscode.workspace.applyEdit(edit));
}

async function lensTitles() {
  const lenses = await vscode.commands.executeCommand<vscode.CodeLens[]>(
    'vscode.executeCodeLensProvider',
    prompt,
  );
  return lenses.map(({ command }) => command!.title).join(' | ');
}

async function until(isDone: () => boolean | Promise<boolean>) {
  const deadline = Date.now() + 60_000;
  while (!(await isDone())) {
    assert.ok(Date.now() < deadline, `Never: ${String(isDone)}`);
    await setTimeout(20);
  }
}

function provided<T>(kind: string, ...where: unknown[]) {
  return vscode.commands.executeCommand<T[]>(`vscode.execute${kind}Provider`, prompt, ...where);
}

const cases: Record<string, () => Promise<void>> = {
  async 'every command in the manifest is registered'() {
    const extension = vscode.extensions.getExtension('prompt-assay.prompt-assay')!;
    await extension.activate();
    const { contributes } = extension.packageJSON as { contributes: { commands: { command: string }[] } };
    const registered = await vscode.commands.getCommands();
    assert.deepEqual(
      contributes.commands.filter(({ command }) => !registered.includes(command)),
      [],
    );
  },

  async 'the palette evaluates the open prompt, and the CodeLens shows the result'() {
    await vscode.window.showTextDocument(prompt);
    assert.equal(await lensTitles(), '$(play) Evaluate Prompt | Preview | Improve');
    await vscode.commands.executeCommand('assay.evaluate');
    assert.equal(workOf(await lastRun()).computed, 4);
    assert.match(await lensTitles(), /\| 50% \(15–85\), no better than always bad$/);
  },

  async 'a second run comes from the cache, unless it is told not to'() {
    await vscode.commands.executeCommand('assay.evaluate', prompt);
    assert.equal(workOf(await lastRun()).computed, 0);
    await vscode.commands.executeCommand('assay.evaluateWithoutCache', prompt);
    assert.equal(workOf(await lastRun()).computed, 4);
  },

  async 'a prompt that has just changed on disk is evaluated as it is there'() {
    const document = await vscode.workspace.openTextDocument(prompt);
    const before = document.getText();
    writeFileSync(prompt.fsPath, before.replace('{{ text }}', 'Checked out: {{ text }}'));
    await vscode.commands.executeCommand('assay.evaluate', prompt);
    assert.match((await lastRun()).header.prompt.text, /Checked out/);
    writeFileSync(prompt.fsPath, before);
    await vscode.commands.executeCommand('workbench.action.files.revert', prompt);
    await until(() => document.getText() === before);
  },

  async 'unsaved edits to the prompt and the data are evaluated'() {
    await replace('{{ text }}', 'Unsaved: {{ text }}');
    assert.match(await lensTitles(), /stale: the prompt has changed$/);
    await replace('great film', 'fine film', vscode.Uri.file(path.join(folder, 'data.csv')));
    await vscode.commands.executeCommand('assay.evaluate', prompt);
    const contents = (await lastRun()).rows.map((row) => messagesOf(row)[0]!.content);
    assert.ok(contents.includes('Unsaved: fine film'));
  },

  async 'bad input is marked in the prompt, and stores no run'() {
    const before = (await lastRun()).header.id;
    await replace('{{ text }}', '{{ txet }}');
    await vscode.commands.executeCommand('assay.evaluate', prompt);
    await until(() => vscode.languages.getDiagnostics(prompt).length > 0);
    const [problem] = vscode.languages.getDiagnostics(prompt);
    assert.match(problem!.message, /Did you mean "text"/);
    assert.equal((await vscode.workspace.openTextDocument(prompt)).getText(problem!.range), 'txet');
    assert.equal((await lastRun()).header.id, before);
    await replace('{{ txet }}', '{{ text }}');
  },

  async 'a cancelled run is never the last result'() {
    const before = (await lastRun()).header.id;
    await replace('data.csv', 'many.csv');
    const evaluation = vscode.commands.executeCommand('assay.evaluate', prompt);
    while ((await store.list()).runs[0]!.header.id === before) await setTimeout(20);
    assert.match(await lensTitles(), /Cancel Evaluation/);
    await vscode.commands.executeCommand('assay.cancel');
    await evaluation;
    assert.equal((await lastRun()).ending?.status, 'cancelled');
    assert.match(await lensTitles(), /Evaluate Prompt .* \d+% \(\d+–\d+\), stale/);
  },

  async 'saving evaluates, and never cancels a full run'() {
    await vscode.workspace.getConfiguration('assay').update('evaluateOnSave', 'all');
    const document = await vscode.workspace.openTextDocument(prompt);
    const before = (await lastRun()).header.id;
    await document.save();
    await until(async () => (await lastRun()).header.id !== before);
    const first = (await lastRun()).header.id;
    await vscode.workspace.getConfiguration('assay').update('evaluateOnSave', 'sample');
    await replace('Unsaved', 'Saved');
    await document.save();
    await setTimeout(300);
    assert.equal((await lastRun()).header.id, first);
    assert.notEqual((await store.read(first)).ending?.status, 'cancelled');
    await vscode.commands.executeCommand('assay.cancel');
    await replace('Saved', 'Kept');
    await document.save();
    await until(async () => (await lensTitles()).includes('on a sample'));
    await vscode.workspace.getConfiguration('assay').update('evaluateOnSave', 'off');
    await replace('many.csv', 'data.csv');
  },

  async 'a detail shows as it is typed, and its quick fix mends it'() {
    await replace('{{ text }}', '{{ tetx }}');
    await until(() =>
      vscode.languages.getDiagnostics(prompt).some(({ message }) => message.includes('tetx')),
    );
    const [fix] = await provided<vscode.CodeAction>(
      'CodeAction',
      vscode.languages.getDiagnostics(prompt)[0]!.range,
    );
    await vscode.workspace.applyEdit(fix!.edit!);
    await until(() => vscode.languages.getDiagnostics(prompt).length === 0);
  },

  async "a dataset's detail shows in it and in the prompt, and goes when it is mended"() {
    const data = vscode.Uri.file(path.join(folder, 'data.csv'));
    await replace('data: data.csv', 'data: data.csv\n    labels: [good, bad]');
    await replace('plot,bad', 'plot,bda', data);
    await until(() => vscode.languages.getDiagnostics(data).length === 1);
    assert.match(vscode.languages.getDiagnostics(prompt)[0]!.message, /^data\.csv:3: The gold value "bda"/);
    await replace('plot,bda', 'plot,bad', data);
    await until(
      () =>
        vscode.languages.getDiagnostics(data).length + vscode.languages.getDiagnostics(prompt).length === 0,
    );
  },

  async 'completion, hover, links, the outline and Go to Definition know the data'() {
    const document = await vscode.workspace.openTextDocument(prompt);
    const at = (text: string) => document.positionAt(document.getText().indexOf(text));
    const { items } = await vscode.commands.executeCommand<vscode.CompletionList>(
      'vscode.executeCompletionItemProvider',
      prompt,
      at('data.csv'),
    );
    assert.ok(items.some(({ insertText }) => insertText === 'many.csv'));
    const [hover] = await provided<vscode.Hover>('Hover', at('text }}'));
    assert.match((hover!.contents[0] as vscode.MarkdownString).value, /awful plot/);
    const [column] = await provided<vscode.LocationLink>('Definition', at('text }}'));
    assert.equal(
      (await vscode.workspace.openTextDocument(column!.targetUri)).getText(column!.targetRange),
      'text',
    );
    assert.deepEqual(
      (await provided<vscode.DocumentLink>('Link')).map(({ target }) => target!.fsPath),
      [path.join(folder, 'data.csv')],
    );
    assert.deepEqual(
      (await provided<vscode.DocumentSymbol>('DocumentSymbol')).map(({ name }) => name),
      ['Front matter', 'user'],
    );
  },
};

export async function run(): Promise<void> {
  const results: Record<string, string> = {};
  for (const [name, check] of Object.entries(cases)) {
    results[name] = await check().then(
      () => 'passed',
      (error: unknown) => String((error as Error).stack),
    );
  }
  writeFileSync(path.join(folder, 'results.partial'), JSON.stringify(results));
  renameSync(path.join(folder, 'results.partial'), path.join(folder, 'results.json'));
}
