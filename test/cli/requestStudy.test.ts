import { expect, onTestFinished, test } from 'vitest';
import { parseYaml } from '../../src/core/settings/tree';
import { RunStore } from '../../src/node/store/runStore';
import { assay } from '../support/cli';
import { startMockServer } from '../support/mockServer';
import { promptText, reviews } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

test("a study varies a request's field, and its settings keep their types when written back", async () => {
  const mock = await startMockServer(() => 'good');
  onTestFinished(() => mock.close());
  const folder = scratchFolder({
    'p.prompty': promptText(
      undefined,
      undefined,
      `{ id: m, url: "${mock.url}", request: { a: { b: null } } }`,
    ),
    'data.csv': reviews,
    's.assay.yaml': 'prompts: [p.prompty]\nvary: { model.request.x: [-1, "-1", 2, "2", true, "true"] }',
  });
  const values = [-1, '-1', 2, '2', true, 'true'];
  expect((await assay(folder, ['eval', 's.assay.yaml'])).status).toBe(0);
  expect([...new Set(mock.requests.map(({ body }) => body.x))]).toEqual(values);

  const { runs } = await new RunStore(`${folder}/.assay`).list();
  const studies = runs.map(({ header }) => header.study!).sort((a, b) => a.index - b.index);
  expect(studies.map(({ settings }) => parseYaml(settings.model!, () => undefined).data)).toEqual(
    values.map((x) => ({ id: 'm', url: mock.url, request: { a: { b: null }, x } })),
  );
});
