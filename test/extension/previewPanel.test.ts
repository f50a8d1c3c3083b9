import { expect, test, vi } from 'vitest';
import * as vscode from 'vscode';
import type { FromPreviewPage, PreviewBookmark, PreviewPageState } from '../../src/core/authoring/page';
import type { Previewer } from '../../src/extension/preview/previewer';
import { PreviewPanel } from '../../src/extension/preview/previewPanel';

vi.mock('../../src/extension/page/pageHtml');

const total = 9;

test('presses that come faster than the preview all count, from the row that is shown and up to the last', async () => {
  const received = new vscode.EventEmitter<FromPreviewPage>();
  const never = new vscode.EventEmitter<void>().event;
  let shown: number | undefined;
  const webview = {
    onDidReceiveMessage: received.event,
    postMessage: ({ preview }: PreviewPageState) => (shown = preview?.number),
  };
  const panel = { visible: true, webview, onDidDispose: never } as unknown as vscode.WebviewPanel;
  const preview = ({ choice }: PreviewBookmark) => {
    const number = choice.id ? 3 : choice.number;
    return Promise.resolve({ found: { number, total, prompt: {} }, preview: { number, turns: [] } });
  };
  await new PreviewPanel(
    vscode.Uri.file('/'),
    { preview } as unknown as Previewer,
    never,
  ).deserializeWebviewPanel(panel, {
    file: '/p.prompty',
    choice: { id: 'third', number: 1 },
  });
  const press = async (steps: number[], row: number) => {
    for (const by of steps) received.fire({ kind: 'step', by });
    await vi.waitFor(() => expect(shown).toBe(row));
  };
  await press([], 3);
  await press([1, 1, 1, 1], 7);
  await press([1, 1, 1, 1, -1], 8);
});
