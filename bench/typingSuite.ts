import { renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';

// Runs inside the extension host, in the folder that `typing.ts` makes. Times are in milliseconds.

export interface TypingTimes {
  activation: number;
  first: number;
  keystrokes: Record<string, number[]>;
}

// A letter is typed after each of these, and deleted again. Either changes the diagnostics.
const spots = {
  'a variable': '{{ Tweet',
  'a setting': 'seed',
  'a label': 'negative',
  'the gold column': 'label: Sentiment',
};

export async function run(): Promise<void> {
  const folder = vscode.workspace.workspaceFolders![0]!.uri.fsPath;
  const timed = async (work: () => Thenable<unknown>) => {
    const start = performance.now();
    await work();
    return performance.now() - start;
  };
  // Until the window's own start has passed.
  await setTimeout(8000);
  const extension = vscode.extensions.getExtension('prompt-assay.prompt-assay')!;
  if (extension.isActive) throw new Error('The extension is active already.');
  const activation = await timed(() => extension.activate());

  const uri = vscode.Uri.file(path.join(folder, 'p.prompty'));
  renameSync(path.join(folder, 'p.txt'), uri.fsPath);
  // By polling, since the editor delays its event for diagnostics.
  const untilErrors = async (wanted: boolean) => {
    for (;;) {
      await setTimeout(2);
      const all = vscode.languages.getDiagnostics(uri);
      if (all.length && all.some(({ severity }) => severity === vscode.DiagnosticSeverity.Error) === wanted)
        return;
    }
  };
  const first = await timed(() => Promise.all([untilErrors(false), vscode.window.showTextDocument(uri)]));
  const editor = vscode.window.activeTextEditor!;
  await setTimeout(3000);

  const keystrokes: TypingTimes['keystrokes'] = {};
  for (const [name, before] of Object.entries(spots)) {
    const at = editor.document.positionAt(editor.document.getText().indexOf(before) + before.length);
    keystrokes[name] = [];
    for (let i = 0; i < 20; i++) {
      const isTypo = i % 2 === 0;
      const key = () =>
        editor.edit((text) =>
          isTypo ? text.insert(at, 'x') : text.delete(new vscode.Range(at, at.translate(0, 1))),
        );
      const shown = untilErrors(isTypo);
      keystrokes[name].push(await timed(() => (void key(), shown)));
      await setTimeout(150);
    }
  }
  writeFileSync(
    path.join(folder, 'results.partial'),
    JSON.stringify({ activation, first, keystrokes } satisfies TypingTimes),
  );
  renameSync(path.join(folder, 'results.partial'), path.join(folder, 'results.json'));
}
