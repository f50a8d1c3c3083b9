import { expect, test, vi } from 'vitest';
import * as vscode from 'vscode';
import { promptLenses } from '../../src/extension/lens/promptLenses';
import { chooseRunsToCompare } from '../../src/extension/runs/chooseRuns';
import type { ListedRun, RunCatalog } from '../../src/extension/runs/runCatalog';
import { RunItem } from '../../src/extension/sidebar/items';
import { columnRun } from '../support/runs';

vi.mock('../../src/extension/editor/workspace', () => ({
  staleness: ([run]: ListedRun[]) => Promise.resolve(run!.header.subset && 'data.csv has changed'),
}));

/** A sample of one part of a file, and a newer full run of another. */
async function twoParts(): Promise<ListedRun[]> {
  const data = 'text,lang,guess,label\nw,en,a,b\nx,en,a,a\ny,de,b,b\nz,de,a,a\n';
  const runs = [];
  for (const [index, lang] of ['en', 'de'].entries()) {
    const { header, ending } = await columnRun(data, `data: { file: data.csv, where: { lang: ${lang} } }`);
    header.listing = { index, of: 2, differsIn: ['where'] };
    header.subset = index ? undefined : 'sample';
    runs.unshift({ header, ending, store: '' });
  }
  return runs;
}

test('each dataset has a CodeLens, which is stale by itself', async () => {
  const catalog = { ofPrompt: twoParts, changeIn: () => undefined } as unknown as RunCatalog;
  const lenses = await promptLenses({ uri: vscode.Uri.file('/p.prompty') } as vscode.TextDocument, catalog);
  expect(lenses.map(({ title }) => title)).toEqual([
    'data.csv (lang: en): 50% (9–91) on a sample, stale',
    'data.csv (lang: de): 100% (34–100) on 2 rows',
  ]);
});

test('Compare Runs and the side bar say which run is a sample, and of which part', async () => {
  const runs = await twoParts();
  await chooseRunsToCompare([], runs);
  expect(vi.mocked(vscode.window.showQuickPick).mock.calls[0]![0]).toMatchObject([
    { label: '100% (34–100) · p.prompty', detail: 'data.csv (lang: de) · 2 rows · column "guess"' },
    { label: '50% (9–91) on a sample of 2 rows · p.prompty' },
  ]);
  const { label, description } = new RunItem(runs[1]!, false);
  expect([label, description]).toEqual(['Sample: 50% (9–91)', expect.stringMatching(/^lang: en · /)]);
});
