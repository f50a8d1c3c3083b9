import { readdirSync } from 'node:fs';
import path from 'node:path';
import { range } from 'd3-array';
import { expect, test } from 'vitest';
import { earlyPage } from '../../src/api/firstView';
import { RunExplorer } from '../../src/core/views/explorer';
import { firstQuery } from '../../src/core/views/resultsPage';
import { readFirstView } from '../../src/node/store/firstViews';
import { RunStore } from '../../src/node/store/runStore';
import { counted } from '../support/counted';
import { promptText } from '../support/prompts';

test("a large run's first screen is the one that its rows give, and goes with the run", async () => {
  const rows = range(20_000).map((i) => `Text ${i},${'ab'[i % 2]!},${'aab'[i % 3]!}\n`);
  const { folder, evaluate } = await counted({
    files: {
      'p.prompty': promptText('data: data.csv\nmodel: { column: guess }'),
      'data.csv': `text,label,guess\n${rows.join('')}`,
    },
  });
  const store = path.join(folder, '.assay');
  const { run } = await evaluate();
  const runId = run.header.id;
  expect((await earlyPage({ store, runId }))!.run).toEqual(
    JSON.parse(JSON.stringify(new RunExplorer(run).view(firstQuery))),
  );
  expect(await readFirstView(store, runId, 'another version')).toBeUndefined();

  const { run: small } = await evaluate(['data.limit=100']);
  expect(await earlyPage({ store, runId: small.header.id })).toBeUndefined();
  await new RunStore(store).remove(runId);
  expect(readdirSync(path.join(store, 'views'))).toEqual([]);
});
