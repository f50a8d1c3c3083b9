import path from 'node:path';
import { expect, test, vi } from 'vitest';
import * as vscode from 'vscode';
import { surveyOf } from '../../src/core/authoring/firstPrompt';
import { askForGold, askingHowToRead } from '../../src/extension/start/questions';
import { diskFiles } from '../../src/node/files';
import { scratchFolder } from '../support/scratch';

test('every column of a wide file is offered, on one line each, and the title counts them', async () => {
  const names = Array.from({ length: 30 }, (_, i) => `c${i}`);
  const rows = Array.from({ length: 12 }, (_, i) => names.map(() => `v${i % 2}`).join());
  const folder = scratchFolder({ 'd.csv': [names.join(), ...rows].join('\n') });
  const survey = await surveyOf({ file: path.join(folder, 'd.csv'), overrides: [] }, diskFiles(folder));
  await askForGold(survey, 'New Prompt');
  const [items, options] = vi.mocked(vscode.window.showQuickPick).mock.calls[0]!;
  expect((await items).filter(({ detail }) => detail === undefined)).toHaveLength(30);
  expect(options?.title).toBe('New Prompt (30 columns)');
});

test('the setting that a reader needs is asked for, and again after a wrong answer', async () => {
  const folder = scratchFolder({ 'd.json': '[["fine", "good"], ["dull", "bad"]]' });
  const file = path.join(folder, 'd.json');
  const answers = ['[text', '[]', '[text]', '[text, label]'];
  const asked = vi.mocked(vscode.window.showInputBox);
  for (const answer of answers) asked.mockResolvedValueOnce(answer);
  vi.mocked(vscode.window.withProgress).mockImplementation((_, task) => (task as () => Promise<unknown>)());
  const survey = await askingHowToRead(file, 'New Prompt', (overrides) =>
    surveyOf({ file, overrides }, diskFiles(folder)),
  );
  expect(asked.mock.calls.map(([options]) => options?.title)).toEqual(
    answers.map(() => 'New Prompt: data.columns'),
  );
  expect(survey?.gold).toEqual(['label']);
});
