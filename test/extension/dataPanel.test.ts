import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import * as vscode from 'vscode';
import { datasetJobs } from '../../src/api/datasetJobs';
import type { DataPageState } from '../../src/core/inspection/page';
import { DataPanel } from '../../src/extension/data/dataPanel';
import { diskFiles } from '../../src/node/files';
import { promptText, reviews } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

const { unsaved, jobs } = vi.hoisted(() => ({ unsaved: new Map<string, string>(), jobs: [] as string[] }));

vi.mock('../../src/extension/page/pageHtml');
vi.mock('../../src/extension/editor/workspace', () => ({
  openDocumentOf: (file: string) =>
    unsaved.has(file) && { isDirty: true, version: unsaved.get(file)!.length },
  newestInputOf: ({ uri }: vscode.TextDocument) => ({ file: uri.fsPath, text: promptText(), overrides: [] }),
  runDatasetJob(job: 'inspectDatasets' | 'listNamedFiles', request: never) {
    jobs.push(job);
    return datasetJobs[job](request, diskFiles('', { unsaved }));
  },
}));

async function inspecting(name: string) {
  const folder = scratchFolder({ 'in/data.csv': reviews, 'in/p.prompty': promptText() });
  const [changes, renames] = [
    new vscode.EventEmitter<void>(),
    new vscode.EventEmitter<vscode.FileRenameEvent>(),
  ];
  const states: DataPageState[] = [];
  const never = () => new vscode.Disposable(vi.fn());
  const panel = {
    visible: true,
    onDidDispose: never,
    onDidChangeViewState: never,
    webview: { onDidReceiveMessage: never, postMessage: (state: DataPageState) => states.push({ ...state }) },
  };
  Object.assign(vscode.window, { createWebviewPanel: () => panel });
  Object.assign(vscode.workspace, {
    onDidRenameFiles: renames.event,
    openTextDocument: (uri: vscode.Uri) => ({ uri }),
  });
  const at = (file: string) => path.join(folder, file);
  await new DataPanel(vscode.Uri.file('/'), changes.event).inspect({
    resourceUri: vscode.Uri.file(at(name)),
  });
  const rename = (from: string, to: string) => {
    renameSync(at(from), at(to));
    renames.fire({ files: [{ oldUri: vscode.Uri.file(at(from)), newUri: vscode.Uri.file(at(to)) }] });
  };
  return { at, rename, changes, states, rowsRead: () => states.at(-1)!.inspections?.[0]?.counts.read };
}

test.each(['in/data.csv', 'in/p.prompty'])('the page of %s follows edits, saved or not', async (name) => {
  const { at, changes, states, rowsRead } = await inspecting(name);
  const after = async (edit: () => unknown, rows: number) => {
    edit();
    changes.fire();
    await expect.poll(rowsRead).toBe(rows);
  };
  await after(() => writeFileSync(at('in/data.csv'), `${reviews}fine,good\n`), 5);
  await after(() => unsaved.set(at('in/data.csv'), 'text,label\nonly,good\n'), 1);
  await after(() => unsaved.clear(), 5);
  // It never went blank meanwhile.
  expect(states.slice(1).every(({ inspections }) => inspections?.length)).toBe(true);

  jobs.length = 0;
  await after(() => writeFileSync(at('in/other.csv'), reviews), 5);
  expect(jobs).toEqual([]);
});

test('the page follows a rename of its file, and a move of its folder', async () => {
  const { at, rename, states } = await inspecting('in/data.csv');
  const shownFile = () => states.at(-1)!.inspections?.[0]?.settings.file;
  rename('in/data.csv', 'in/new.csv');
  await expect.poll(shownFile).toBe(at('in/new.csv'));
  mkdirSync(at('deeper'));
  rename('in', 'deeper/in');
  await expect.poll(shownFile).toBe(at('deeper/in/new.csv'));
  expect(states.at(-1)!.title).toBe('new.csv');
});
