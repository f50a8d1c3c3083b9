import { readFileSync } from 'node:fs';
import path from 'node:path';
import { createTextDocument } from 'jest-mock-vscode';
import { expect, test, vi } from 'vitest';
import * as vscode from 'vscode';
import { checkEvaluation } from '../../src/api/evaluate';
import { isLargeCost } from '../../src/core/runs/largeCost';
import { Evaluations } from '../../src/extension/evaluate/evaluations';
import { counted } from '../support/counted';
import { dataOf } from '../support/served';
import { quietly } from '../support/services';

const inputOf = (file: string) => ({ file, text: readFileSync(file, 'utf8'), overrides: [] });

vi.mock('../../src/extension/editor/workspace', () => ({
  storeOf: () => '',
  newestInputOf: ({ uri }: vscode.TextDocument) => Promise.resolve(inputOf(uri.fsPath)),
}));

/** Evaluates a file as the editor does, and gives the dialogs that were shown. */
async function dialogsFor(
  { host, folder }: Awaited<ReturnType<typeof counted>>,
  { name = 'p.prompty', choice = '', limit = 1 },
) {
  vi.mocked(vscode.workspace.getConfiguration).mockReturnValue({ get: () => limit } as never);
  const dialog = vi
    .mocked(vscode.window.showWarningMessage)
    .mockClear()
    .mockResolvedValue((choice || undefined) as never);
  const evaluations = new Evaluations(host, { report: vi.fn() } as never, { error: vi.fn() } as never);
  const { result, finished } = evaluations.start(
    createTextDocument(vscode.Uri.file(path.join(folder, name)), ''),
    {},
  );
  await finished;
  expect(result.state.problems).toEqual([]);
  return dialog.mock.calls as unknown as [string, vscode.MessageOptions][];
}

test.each(['p.prompty', 's.assay.yaml'])('%s is sent only after a yes, and is then free', async (name) => {
  const project = await counted({ files: { 's.assay.yaml': 'prompts: [p.prompty]' } });
  const [declined] = await dialogsFor(project, { name });
  expect(declined![0]).toBe(`Evaluate ${name} at this cost?`);
  expect(declined![1].detail).toContain('Requests: 20\n');
  expect(project.mock.requests).toEqual([]);

  expect(await dialogsFor(project, { name, choice: 'Evaluate' })).toHaveLength(1);
  expect(project.mock.requests).toHaveLength(20);
  expect(await dialogsFor(project, { name })).toEqual([]);
});

test('a cost under the limit is not asked about', async () => {
  const project = await counted();
  expect(await dialogsFor(project, { limit: 10_000 })).toEqual([]);
  expect(project.mock.requests).toHaveLength(20);
});

test.each([
  ['url: "https://models.invalid/v1"', 1000, true],
  ['url: "https://models.invalid/v1"', 999, false],
  ['url: "https://models.invalid/v1", price: { input: 0, output: 0 }', 1000, false],
  ['url: "http://localhost/v1"', 1000, false],
])('with %s, %i requests are large: %s', async (server, rows, isLarge) => {
  const { host, folder } = await counted({
    model: `{ id: m, ${server} }`,
    files: { 'data.csv': dataOf(rows) },
  });
  const checked = await checkEvaluation(
    { input: inputOf(path.join(folder, 'p.prompty')), useCache: true },
    host,
  );
  expect(isLargeCost(await checked.estimate(quietly), 1)).toBe(isLarge);
});
