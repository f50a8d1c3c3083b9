import { expect, test } from 'vitest';
import { Batcher } from '../../src/core/frozen/batcher';

function batcherOf(size: number | null) {
  const batches: string[][] = [];
  const batcher = new Batcher<string, string>(async function* (items) {
    batches.push(items);
    await new Promise(setImmediate);
    if (items.includes('!')) throw new Error('No');
    // The last first, since rows finish in any order.
    for (const [place, item] of [...items.entries()].reverse()) yield [[place, item.toUpperCase()]];
  }, size);
  return {
    batches,
    add: (items: string, signal?: AbortSignal) => batcher.add([...items], signal).then((all) => all.join('')),
  };
}

test('requests take turns in a batch, and each gets its own results in order', async () => {
  const { batches, add } = batcherOf(4);
  expect(await Promise.all([add('abcde'), add('x'), add(''), add('yz')])).toEqual(['ABCDE', 'X', '', 'YZ']);
  expect(batches.map((batch) => batch.join(''))).toEqual(['axyb', 'zcde']);
});

test('without a size, no two requests share a batch', async () => {
  const { batches, add } = batcherOf(null);
  await Promise.all([add('abc'), add('x')]);
  expect(batches.map((batch) => batch.join(''))).toEqual(['abc', 'x']);
});

test('a batch that fails takes only its own requests, and a cancelled request is not started', async () => {
  const { batches, add } = batcherOf(1);
  const results = await Promise.allSettled([add('!a'), add('b', AbortSignal.abort()), add('c')]);
  expect(results.map(({ status }) => status)).toEqual(['rejected', 'rejected', 'fulfilled']);
  expect([batches.flat().join(''), await add('d')]).toEqual(['!c', 'D']);
});
