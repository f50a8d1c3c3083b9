import { chmodSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import * as vscode from 'vscode';
import { correctLabel } from '../../src/extension/results/correctLabel';
import { scratchFolder } from '../support/scratch';

test('a read-only dataset is left alone, and the message says why', async () => {
  const data = 'text,label\nx,a\n';
  const file = path.join(scratchFolder({ 'data.csv': data }), 'data.csv');
  chmodSync(file, 0o444);
  const correction = { run: { store: '', runId: '' }, id: '', gold: 'a', label: 'b' };
  await expect(correctLabel(correction, { file, label: ['label'] }, vscode.ViewColumn.One)).rejects.toThrow(
    'data.csv is read-only',
  );
  expect(readFileSync(file, 'utf8')).toBe(data);
});
