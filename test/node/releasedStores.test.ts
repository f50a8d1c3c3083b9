import { cpSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { messagesOf } from '../../src/core/runs/run';
import { RunStore } from '../../src/node/store/runStore';
import { assay } from '../support/cli';
import { repository, scratchFolder } from '../support/scratch';
import { servicesIn } from '../support/services';

const stores = path.join(repository, 'test', 'fixtures', 'stores');

test.each(readdirSync(stores).filter((name) => /^\d+$/.test(name)))(
  'a store of format %s opens whole, with the figures and answers that it had',
  async (version) => {
    const folder = scratchFolder();
    const store = new RunStore(path.join(folder, '.assay'));
    cpSync(path.join(stores, version), store.folder, { recursive: true });
    const expected = JSON.parse(readFileSync(path.join(store.folder, 'expected.json'), 'utf8')) as {
      id: string;
    }[];
    expect(await store.list()).toMatchObject({
      problems: [],
      runs: expected.map(({ id }) => ({ header: { id } })),
    });

    let cached = 0;
    for (const figures of expected) {
      expect(JSON.parse((await assay(folder, ['runs', 'show', figures.id, '--json'])).stdout)).toMatchObject({
        runs: [figures],
      });
      expect((await assay(folder, ['report', figures.id, '--format', 'html'])).status).toBe(0);
      const { header, rows } = await store.read(figures.id);
      if (header.model.kind !== 'local') continue;
      const decoding = header.settings.answer.generate?.decoding;
      const cache = await servicesIn(store).openCache(
        header.model,
        decoding ? { decoding } : { answers: header.labels.flatMap(({ answers }) => answers) },
      );
      for (const row of rows) {
        expect(messagesOf(row).at(-1)!.content).toContain(row.cells[header.textColumns[0]!]);
        expect(row.answer).toMatchObject(
          decoding
            ? {
                replies: [0, 1].map(
                  (number) => (cache.get(messagesOf(row), number) as { replies: object[] }).replies[0],
                ),
              }
            : cache.get(messagesOf(row))!,
        );
        cached++;
      }
    }
    expect(cached).toBeGreaterThan(20);
  },
);
