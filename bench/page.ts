import { EventEmitter, once } from 'node:events';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { earlyPage, keepFirstView } from '../src/api/firstView';
import { createServices } from '../src/api/services';
import { count } from '../src/core/format';
import { planRuns } from '../src/core/plans/plan';
import { evaluate } from '../src/core/runner/evaluate';
import type { Run } from '../src/core/runs/run';
import { RunExplorer } from '../src/core/views/explorer';
import { firstQuery, type PageState, type RowQuery } from '../src/core/views/resultsPage';
import { diskFiles } from '../src/node/files';
import { RunStore } from '../src/node/store/runStore';
import { promptFile, readRows, writeRows } from './tasks';
import { against, bundle, quietly, timed, Workbench, type Options } from './workbench';

const queries: Record<string, Partial<RowQuery>> = {
  mistakes: { kind: 'mistakes' },
  'a cell': { narrowing: { gold: 'positive', predicted: 'negative' } },
  'a search': { narrowing: { search: 'var decision' } },
  'a word': { narrowing: { word: 'qatar' } },
  confidence: { narrowing: { confidence: [0.9, 1] } },
  'a slice': { narrowing: { slice: { by: 'length', name: '', range: [0, 80] } } },
  'another order': { order: 'leastSure' },
  'the last page': { page: 1e9 },
};

/** The host's work and the real page's, in a browser: from the stored file, or a query, to the painted rows. */
export async function resultsPage(options: Options): Promise<void> {
  const { store, id, rows } = await storedRun(options);
  const browser = await chromium.launch({
    executablePath: process.env.ASSAY_TEST_BROWSER ?? '/usr/bin/chromium',
  });
  try {
    const page = await browser.newPage();
    const counted = new EventEmitter();
    const paint = (state: PageState) =>
      page.evaluate(
        `dispatchEvent(new MessageEvent('message', { data: ${JSON.stringify(state)} })),
         new Promise((done) => requestAnimationFrame(() => setTimeout(done)))`,
      );
    const stateOf = (explorer: RunExplorer, query: RowQuery): PageState => ({
      page: 'results',
      title: '',
      datasets: [],
      problems: [],
      run: explorer.view(query),
    });
    // In the editor's order: the page loads while the host reads.
    const start = performance.now();
    const early = await earlyPage({ store: store.folder, runId: id });
    const reading = store.read(id);
    await page.addStyleTag({ path: bundle('webview.css') });
    await page.addScriptTag({ content: 'acquireVsCodeApi = () => ({ postMessage() {}, setState() {} })' });
    await page.addScriptTag({ path: bundle('webview.js') });
    if (early) await paint(early);
    const untilEarly = (performance.now() - start) / 1000;
    if (early && (await page.locator('li').count()) === 0) throw new Error('The first screen has no rows.');
    const explorer = new RunExplorer(await reading, () => counted.emit('done'));
    await paint(stateOf(explorer, firstQuery));
    const untilUsable = (performance.now() - start) / 1000;
    if ((await page.getByRole('listitem').count()) === 0) throw new Error('The page shows no rows.');
    const seconds = early ? untilEarly : untilUsable;
    console.log(`Opening ${count(rows, 'row')}: ${seconds.toFixed(2)} s ${against(seconds < 1, '1 s')}`);
    console.log(`Until its filters can be used: ${untilUsable.toFixed(2)} s`);
    // A word is chosen from the lists of words.
    explorer.view({ ...firstQuery, topic: 'words' });
    console.log(
      `Counting words: ${(await timed(() => once(counted, 'done'))).seconds.toFixed(1)} s, with pauses`,
    );
    for (const [name, query] of Object.entries(queries)) {
      const filtered = await timed(() => paint(stateOf(explorer, { ...firstQuery, ...query })));
      console.log(
        `${name}: ${(1000 * filtered.seconds).toFixed(0)} ms ${against(filtered.seconds < 0.2, '200 ms')}`,
      );
    }
  } finally {
    await browser.close();
  }
}

/** The tweets over and over, stored as a chat model's run is, with made-up scores. */
async function storedRun(options: Options) {
  const file = path.join(options.data, 'tweets', 'fifa_world_cup_2022_tweets.csv');
  const tweets = readRows(file);
  const rows = options.rows ?? 100_000;
  const all = Array.from({ length: rows }, (_, i) => ({
    text: tweets[i % tweets.length]!.Tweet,
    guess: '',
    label: tweets[i % tweets.length]!.Sentiment,
  }));
  const text = promptFile(
    { data: writeRows(options, 'page.csv', all), model: { column: 'guess' } },
    '{{ text }}',
  );
  const { plans } = await planRuns(
    { file: path.join(options.scratch, 'page.prompty'), text, overrides: [] },
    diskFiles('.'),
  );
  const store = new RunStore(path.join(options.scratch, '.assay'));
  const run: Run = await evaluate(plans[0]!, createServices(store, new Workbench(options.scratch).host), {
    ...quietly,
    useCache: true,
  });
  const answers = run.header.labels.flatMap((label) => label.answers);
  const writer = store.create({ ...run.header, id: 'page' });
  writer.append(
    run.rows.map((row) => ({
      ...row,
      messages: [
        { role: 'system', content: 'Is the tweet positive, negative or neutral?' },
        { role: 'user', content: row.cells[0]! },
      ],
      answer: {
        kind: 'scores',
        logProbabilities: answers.map((_, i) => -1 - 9 * Math.abs(Math.sin((row.index + 1) * (i + 1.7)))),
      },
    })),
  );
  writer.close(run.ending!);
  await keepFirstView(store.folder, await store.read('page'));
  return { store, id: 'page', rows };
}
