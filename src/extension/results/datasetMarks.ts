import * as vscode from 'vscode';
import type { RunAddress } from '../../api/storedRuns';
import type { LocatedMistake } from '../../core/correction/rowsNow';
import { baseName, percent } from '../../core/format';
import type { RunHeader } from '../../core/runs/run';
import { oneAtATime } from '../editor/oneAtATime';
import { onDidEditFile, runDatasetJob } from '../editor/workspace';
import { asCode } from '../language/hover';

const typingPause = 300;

const rangeOf = ({ line, lastLine, within = [0, Number.MAX_SAFE_INTEGER] }: LocatedMistake) =>
  new vscode.Range(line - 1, within[0], lastLine - 1, within[1]);

/** Marks a run's mistakes in its dataset while that is in sight, with the prediction on hover. */
export function markMistakes(
  address: RunAddress,
  { settings: { data }, prompt }: RunHeader,
  extensionUri: vscode.Uri,
): vscode.Disposable {
  const tint = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor('assay.mistakeBackground'),
    overviewRulerColor: new vscode.ThemeColor('charts.red'),
    overviewRulerLane: vscode.OverviewRulerLane.Left,
  });
  const cross = vscode.window.createTextEditorDecorationType({
    gutterIconPath: vscode.Uri.joinPath(extensionUri, 'media', 'mistake.svg'),
    gutterIconSize: 'contain',
  });
  const reading = new AbortController();
  let mistakes: LocatedMistake[] | undefined;
  let edits = 0;
  let timer: NodeJS.Timeout | undefined;

  const editors = () =>
    vscode.window.visibleTextEditors.filter(
      ({ document: { uri } }) => uri.scheme === 'file' && uri.fsPath === data.file,
    );
  const paint = oneAtATime(async () => {
    if (editors().length === 0) return;
    // While the file cannot be read, as in the middle of an edit, the marks stay where the editor has moved them.
    const before = edits;
    const found =
      mistakes ?? (await runDatasetJob('locateMistakes', address, reading.signal).catch(() => undefined));
    if (edits !== before) return;
    mistakes = found;
    const ranges = mistakes?.map(rangeOf);
    if (!ranges || reading.signal.aborted) return;
    for (const editor of editors()) {
      editor.setDecorations(tint, ranges);
      editor.setDecorations(
        cross,
        ranges.map(({ start }) => new vscode.Range(start, start)),
      );
    }
  });
  paint();

  const provideHover = ({ uri }: vscode.TextDocument, position: vscode.Position) => {
    const mistake =
      uri.fsPath === data.file ? mistakes?.find((one) => rangeOf(one).contains(position)) : undefined;
    if (!mistake) return undefined;
    const { gold, predicted, confidence } = mistake;
    const lines = [
      `predicted  ${predicted ?? '(unparsed)'}${confidence === null ? '' : ` (${percent(confidence, 0)})`}`,
      `gold       ${gold}`,
    ];
    return new vscode.Hover(
      new vscode.MarkdownString()
        .appendText(`A mistake of ${baseName(prompt.file)}`)
        .appendMarkdown(`\n\n${asCode(lines)}`),
    );
  };
  return vscode.Disposable.from(
    new vscode.Disposable(() => {
      clearTimeout(timer);
      reading.abort();
    }),
    tint,
    cross,
    vscode.languages.registerHoverProvider({ scheme: 'file' }, { provideHover }),
    vscode.window.onDidChangeVisibleTextEditors(paint),
    onDidEditFile(data.file, () => {
      mistakes = undefined;
      clearTimeout(timer);
      edits++;
      timer = setTimeout(paint, typingPause);
    }),
  );
}
