import * as vscode from 'vscode';
import type { FoundRow } from '../../core/authoring/findRow';
import type { Preview, PreviewBookmark, Trial } from '../../core/authoring/page';
import { previewOf, tryRow } from '../../core/authoring/preview';
import { inputError } from '../../core/diagnostics';
import type { NearestRequest } from '../../core/examples/nearestPort';
import { withNearest } from '../../core/predictors/asking/nearest';
import { withSettings } from '../../core/prompt/settingEdit';
import type { Work } from '../../core/work';
import { digest } from '../../node/system/digest';
import type { WarmEngine } from '../host/warmEngine';
import type { Checker } from '../language/checker';
import { storeOf } from '../editor/workspace';

/** The work behind the preview. */
export class Previewer {
  /** Finding the nearest examples takes a second, and few keystrokes change them. */
  private nearest: { key: string; found: Promise<number[][]> } | undefined;

  private stopping = new AbortController();

  constructor(
    private readonly checker: Checker,
    private readonly engine: WarmEngine,
  ) {}

  async preview({
    file,
    choice,
    settings = {},
  }: PreviewBookmark): Promise<{ found: FoundRow; preview: Preview }> {
    const text = withSettings(file, (await vscode.workspace.openTextDocument(file)).getText(), settings);
    const found = await this.checker.ask('row', { input: { file, text, overrides: [] }, choice }, true);
    const quietly = { signal: this.stopping.signal, onActivity: () => undefined };
    const findNearest = (request: NearestRequest) => this.findNearest(request, storeOf(file), quietly);
    const prompt = await withNearest(
      found.prompt,
      [...found.typicalRows, ...found.asked],
      { findNearest },
      quietly,
    );
    return { found, preview: await previewOf({ ...found, prompt }, this.checker.countTokens) };
  }

  /** Stops what is going on, and forgets a search that failed. */
  reset(): void {
    this.stopping.abort();
    [this.stopping, this.nearest] = [new AbortController(), undefined];
  }

  try(found: FoundRow, work: Work): Promise<Trial> {
    const isLocal = found.asking!.model.kind === 'local';
    return this.engine.withServices(storeOf(found.prompt.source.file), isLocal, work, (services) =>
      tryRow(found, services, { ...work, useCache: true }),
    );
  }

  private findNearest(request: NearestRequest, store: string, quietly: Work): Promise<number[][]> {
    if (!vscode.workspace.isTrusted)
      throw inputError(
        undefined,
        'Finding the nearest examples runs a model, which needs a trusted workspace.',
      );
    const key = digest(request);
    if (this.nearest?.key !== key)
      this.nearest = {
        key,
        found: this.engine.withServices(store, false, quietly, (services) =>
          services.findNearest(request, quietly),
        ),
      };
    return this.nearest.found;
  }
}
