import { expect, test } from 'vitest';
import { adviceOnLargerModel } from '../../src/node/models/largerModel';
import { chooseWeights, requireDisk } from '../../src/node/models/room';
import { suggestedModels } from '../../src/node/models/suggestedModels';
import { scratchFolder } from '../support/scratch';

const { shape } = suggestedModels.find(({ id }) => id.includes('Mistral-7B'))!;

test('auto is int8, or int4 where memory is short', () => {
  expect([16e9, 8.5e9].map((memory) => chooseWeights('m', shape, 'auto', memory))).toEqual(['int8', 'int4']);
});

test('what cannot fit in memory is refused, with what would', () => {
  expect(() => chooseWeights('m', shape, 'float32', 16e9)).toThrow(
    /needs about 30\.\d GB .* Set model.weights to int8/,
  );
  expect(() => chooseWeights('m', shape, 'auto', 4e9)).toThrow(
    /smaller model, such as HuggingFaceTB\/SmolLM2-1.7B/,
  );
});

test('what cannot fit on disk is refused before it is written', () => {
  expect(() => requireDisk(`${scratchFolder()}/not/yet`, 1e18, 'It', 'HF_HOME')).toThrow(
    /is free\. .* set HF_HOME/,
  );
});

test.each([
  [
    'HuggingFaceTB/SmolLM2-360M-Instruct',
    16e9,
    /^HuggingFaceTB.SmolLM3-3B .* about 9 times as long .* 6.[12] GB/,
  ],
  [
    'HuggingFaceTB/SmolLM2-360M-Instruct',
    4e9,
    /^HuggingFaceTB.SmolLM2-1.7B-Instruct .* about 5 times as long/,
  ],
  ['HuggingFaceTB/SmolLM2-360M-Instruct', 2e9, /^$/],
  ['HuggingFaceTB/SmolLM3-3B', 16e9, /^$/],
  ['my/own', 16e9, /^$/],
])(
  'a new prompt for %s, on a machine of %d bytes, names a larger model only if it fits',
  (id, memory, advice) => {
    expect(adviceOnLargerModel(id, memory) ?? '').toMatch(advice);
  },
);
