import { expect, test } from 'vitest';
import { chatTokenizerIn } from '../../src/engine/text/folderVocabulary';
import { evalJson } from '../support/cli';
import { promptText, reviews } from '../support/prompts';
import { decoderCases, referenceModel } from '../support/reference';
import { rowsOf } from '../support/rows';
import { scratchFolder } from '../support/scratch';

const checkpoint = referenceModel('llama');
const model = `{ id: "${checkpoint}", weights: float32, device: cpu }`;
const env = { ASSAY_CACHE: scratchFolder() };

test("a local model's reply is PyTorch's, and says that it was cut off", async () => {
  const { messages, greedy } = decoderCases('llama')[0]!;
  const folder = scratchFolder({
    'p.prompty': promptText(
      'data: data.csv\nlabels: [good, bad]\nanswer: { maxTokens: 8 }',
      undefined,
      model,
    ),
    'data.csv': `text,label\n"${messages[0]!.content}",good\n`,
  });
  expect(await evalJson(folder, ['--rows', 'rows.jsonl'], env)).toMatchObject({
    unparsed: 1,
    cutOff: 1,
    calibration: null,
  });
  expect(rowsOf(folder)[0]).toMatchObject({
    output: chatTokenizerIn(checkpoint).decode(greedy),
    outcome: 'unparsed',
    probabilities: null,
  });
});

test('its samples are separate, and the same whether drawn at once or added later', async () => {
  const outputs = async (...counts: number[]) => {
    const folder = scratchFolder({
      'p.prompty': promptText('data: data.csv\nanswer: { maxTokens: 6, temperature: 2 }', undefined, model),
      'data.csv': reviews,
    });
    for (const samples of counts)
      await evalJson(folder, ['--rows', 'rows.jsonl', '--set', `answer.samples=${samples}`], env);
    return rowsOf(folder).map(({ output }) => output);
  };
  const atOnce = await outputs(4);
  expect(atOnce.map((replies) => new Set(replies).size)).toEqual([4, 4, 4, 4]);
  expect(await outputs(2, 4)).toEqual(atOnce);
});
