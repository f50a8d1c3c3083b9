import type * as vscode from 'vscode';
import { lastResults } from '../../core/runs/history';
import { isFinalTest } from '../../core/runs/run';
import { describeInLens } from '../../core/views/lensTitle';
import { staleness } from '../editor/workspace';
import type { RunCatalog } from '../runs/runCatalog';

/** The last result on each of a prompt's datasets. */
export async function promptLenses(
  { uri }: vscode.TextDocument,
  catalog: RunCatalog,
): Promise<vscode.Command[]> {
  const results = lastResults(await catalog.ofPrompt(uri.fsPath));
  const working = results.filter(({ header }) => !isFinalTest(header));
  return Promise.all(
    results.map(async (run) => {
      const stale = await staleness([run]);
      const change = stale ? undefined : await catalog.changeIn(run);
      const isOneOfSeveral = working.length > 1 || run.header.listing !== undefined;
      return {
        ...describeInLens(run, { stale, change, isOneOfSeveral }),
        command: 'assay.openRun',
        arguments: [{ run }],
      };
    }),
  );
}
