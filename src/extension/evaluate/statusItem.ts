import * as vscode from 'vscode';
import { baseName } from '../../core/format';
import { describeModel } from '../../core/predictors/kinds/predictorFor';
import type { Evaluations } from './evaluations';

/** The newest evaluation that is going on: its file, its progress, its model and device. A click shows it. */
export function showStatus(evaluations: Evaluations): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('assay.status', vscode.StatusBarAlignment.Left);
  item.name = 'Assay';
  item.command = 'assay.showEvaluation';
  let following: vscode.Disposable | undefined;

  const update = () => {
    const [result, ...others] = evaluations.all().reverse();
    if (!result?.state.activity) {
      item.hide();
      return;
    }
    const { activity, run } = result.state;
    const model = run && describeModel({ ...run.header.model, name: baseName(run.header.model.name) });
    const parts = [
      `${baseName(result.file)}: ${activity.title}`,
      model,
      others.length && `${others.length} more`,
    ];
    // "$(name)" would be an icon.
    item.text = `$(loading~spin) ${parts.filter(Boolean).join(' · ').replaceAll('$(', '\\$(')}`;
    item.tooltip = 'Assay is evaluating. Click to see the results so far.';
    item.show();
  };
  const subscription = evaluations.onDidChange(() => {
    following?.dispose();
    following = evaluations.all().at(-1)?.onDidChange(update);
    update();
  });
  return vscode.Disposable.from(item, subscription);
}
