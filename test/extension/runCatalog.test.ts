import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as vscode from 'vscode';
import { RunCatalog } from '../../src/extension/runs/runCatalog';
import { scratchFolder } from '../support/scratch';

test("a deleted run is noticed even if the editor's watcher reports nothing", async () => {
  const silent = { onDidCreate: vi.fn(), onDidChange: vi.fn(), onDidDelete: vi.fn(), dispose: vi.fn() };
  vi.mocked(vscode.workspace).createFileSystemWatcher.mockReturnValue(silent as never);
  const store = scratchFolder({ 'runs/one.jsonl': '' });
  const catalog = new RunCatalog({ warn: vi.fn() } as never);
  onTestFinished(() => catalog.dispose());
  await catalog.inStore(store);
  const listener = vi.fn();
  catalog.onDidChange(listener);
  rmSync(path.join(store, 'runs', 'one.jsonl'));
  await vi.waitFor(() => expect(listener).toHaveBeenCalled(), 30_000);
});
