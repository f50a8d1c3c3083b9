import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { modelKey } from '../../src/core/studies/sameness';
import { assay, evalJson } from '../support/cli';
import { startMockServer } from '../support/mockServer';
import { planOf, promptText } from '../support/prompts';
import { referenceModel } from '../support/reference';
import { rowsOf } from '../support/rows';
import { scratchFolder } from '../support/scratch';
import { rightly } from '../support/served';

const lines = Array.from(
  { length: 40 },
  (_, i) => `A ${i % 2 ? 'nice' : 'poor'} film ${i},${i % 2 ? 'good' : 'bad'},${i % 3 ? 'good' : 'bad'}`,
);
const data = ['text,label,guess', ...lines].join('\n');
const folderOf = (name: string) => JSON.stringify(referenceModel(name));

/** The settings that choose each kind. */
const kinds: Record<string, (url: string) => string> = {
  scored: () => `model: ${folderOf('llama')}`,
  calibrated: () => `model: ${folderOf('llama')}\nanswer: { calibrate: batch }`,
  generated: () => `model: ${folderOf('llama')}\nanswer: { maxTokens: 2, unparsed: good }`,
  classifier: () => `model: ${folderOf('bert')}\nlabels: { good: positive, bad: [negative, neutral] }`,
  server: (url) => `model: { id: m, url: "${url}" }`,
  baseline: () => 'model: { baseline: tfidf }',
  learned: () => `model: ${folderOf('llama')}\nlearn: true`,
  'learned on a server': (url) => `model: { id: m, url: "${url}" }\nlearn: true`,
  embedding: () => 'model: { baseline: embedding }',
  column: () => 'model: { column: guess }',
};

describe.each(Object.entries(kinds))('a %s predictor', (_, settingsOf) => {
  async function prompt() {
    const mock = await startMockServer(({ said }) => rightly(said));
    onTestFinished(() => mock.close());
    return promptText(
      `data: { file: data.csv, text: text, split: { dev: 0.4, test: 0.3 } }\n${settingsOf(mock.url)}`,
    );
  }

  test('is planned as plain data, which is the same each time', async () => {
    const setup = { prompt: await prompt(), data };
    const plan = await planOf(setup);
    expect(structuredClone(plan.model)).toEqual(plan.model);
    expect(modelKey(await planOf(setup))).toBe(modelKey(plan));
  });

  test('labels a file as it labelled the rows of the test part', async () => {
    const folder = scratchFolder({ 'data.csv': data, 'p.prompty': await prompt() });
    const { rows } = await evalJson(folder, ['--test', '--rows', 'rows.jsonl']);
    await assay(folder, ['label', 'p.prompty', '--data', 'data.csv', '--out', 'out.jsonl']);
    const labelled = readFileSync(path.join(folder, 'out.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line) as { predicted: string; confidence: number | null });
    const tested = rowsOf(folder);
    expect(new Set(tested.map(({ line }) => line)).size).toBe(rows);
    for (const { line, predicted, confidence } of tested) {
      expect(labelled[line! - 2]!.predicted).toBe(predicted);
      expect(Number(labelled[line! - 2]!.confidence)).toBeCloseTo(confidence ?? 0, 3);
    }
  });
});
