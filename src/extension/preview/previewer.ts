import * as vscode from 'vscode';
import type { Host } from '../../api/host';
import type { FoundRow } from '../../core/authoring/findRow';
import type { Preview, PreviewBookmark, Trial } from '../../core/authoring/page';
import { inputError } from '../../core/diagnostics';
import type { NearestRequest } from '../../core/predictors/services';
import { withSettings } from '../../core/prompt/settingEdit';
import type { Work } from '../../core/work';
import { digest } from '../../node/system/digest';
import type { Checker } from '../language/checker';

// Activation should not wait for it.
const loadRowApi = () => import('../../api/row');

/** The work behind the preview. */
export class Previewer {
  /** Finding the nearest examples takes a second, and few keystrokes change them. */
  private nearest: { key: string; found: Promise<number[][]> } | undefined;

  private stopping = new AbortController();

  constructor(
    private readonly checker: Checker,
    private readonly host: Host,
  ) {}

  async preview({
    file,
    choice,
    settings = {},
  }: PreviewBookmark): Promise<{ found: FoundRow; preview: Preview }> {
    const text = withSettings(file, (await vscode.workspace.openTextDocument(file)).getText(), settings);
    const found = await this.checker.ask('findRow', { input: { file, text, overrides: [] }, choice }, true);
    const { previewRow } = await loadRowApi();
    const quietly = { signal: this.stopping.signal, onActivity: () => undefined };
    const findNearest = (request: NearestRequest) => this.findNearest(request, file, quietly);
    const { countTokens } = this.checker;
    return { found, preview: await previewRow(found, { findNearest, countTokens }, quietly) };
  }

  /** Stops what is going on, and forgets a search that failed. */
  reset(): void {
    this.stopping.abort();
    [this.stopping, this.nearest] = [new AbortController(), undefined];
  }

  async try(found: FoundRow, work: Work): Promise<Trial> {
    return (await loadRowApi()).answerRow(found, this.host, work);
  }

  private findNearest(request: NearestRequest, file: string, quietly: Work): Promise<number[][]> {
    if (!vscode.workspace.isTrusted)
      throw inputError(
        undefined,
        'Finding the nearest examples runs a model, which needs a trusted workspace.',
      );
    const key = digest(request);
    if (this.nearest?.key !== key)
      this.nearest = {
        key,
        found: loadRowApi().then(({ nearestFinder }) => nearestFinder(file, this.host)(request, quietly)),
      };
    return this.nearest.found;
  }
}
