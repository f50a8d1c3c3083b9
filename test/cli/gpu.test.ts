import { describe, expect, test } from 'vitest';
import { assay, evalJson } from '../support/cli';
import { promptText } from '../support/prompts';
import { decoderCases, encoderCases, largestGap, logSoftmax, referenceModel } from '../support/reference';
import { rowsOf } from '../support/rows';
import { scratchFolder } from '../support/scratch';
import { hasSoftwareGpu, softwareGpu } from '../support/softwareGpu';

const [, { messages, continuations }] = decoderCases('llama') as [
  unknown,
  ReturnType<typeof decoderCases>[0],
];
const project = () =>
  scratchFolder({
    'data.csv': `text,label\n${messages[1]!.content},y\nanother row,n\n`,
    'p.prompty': promptText(
      'data: data.csv\nlabels: { y: [yes], n: [no] }',
      `system:\n${messages[0]!.content}\nuser:\n{{ text }}`,
      referenceModel('llama'),
    ),
  });
const onGpu = (weights: string) => [
  '--set',
  'model.device=gpu',
  '--set',
  `model.weights=${weights}`,
  '--rows',
  'rows.jsonl',
];

function firstRowsScores(folder: string): number[] {
  const { probabilities, labelMass } = rowsOf(folder)[0]!;
  return Object.values(probabilities!).map((probability) => Math.log(probability * labelMass!));
}

test.runIf(process.platform === 'linux')('without a GPU, gpu fails rather than fall back', async () => {
  const env = { VK_ICD_FILENAMES: '/no/driver.json' };
  const { status, stderr } = await assay(project(), ['eval', 'p.prompty', ...onGpu('int8')], env);
  expect([status, stderr]).toEqual([3, expect.stringContaining('no GPU can be used')]);
});

describe.skipIf(!hasSoftwareGpu())('on a software adapter', { timeout: 400_000 }, () => {
  const expected = [continuations.yes!.logprob, continuations.no!.logprob];

  test.each([
    ['int8', 0.3],
    ['int4', 4],
  ])('%s stays near PyTorch', async (weights, allowed) => {
    const folder = project();
    expect(await evalJson(folder, onGpu(weights), softwareGpu().env)).toMatchObject({
      device: 'webgpu',
      weights,
    });
    expect(largestGap(firstRowsScores(folder), expected)).toBeLessThan(allowed);
  });

  test("float32 gives PyTorch's values, and when the device turns faulty, that is caught", async () => {
    const [folder, gpu] = [project(), softwareGpu()];
    expect((await evalJson(folder, onGpu('float32'), gpu.env)).device).toBe('webgpu');
    expect(largestGap(firstRowsScores(folder), expected)).toBeLessThan(1e-3);

    gpu.turnFaulty();
    const { status, stdout, stderr } = await assay(
      folder,
      ['eval', 'p.prompty', '--no-cache', ...onGpu('float32')],
      gpu.env,
    );
    expect([status, stdout, stderr]).toEqual([
      3,
      '',
      expect.stringContaining('The GPU (webgpu) gives wrong results'),
    ]);
  });

  test('doctor tries each way on the adapter, and says when it has turned faulty', async () => {
    const gpu = softwareGpu();
    const doctor = (...flags: string[]) =>
      assay(scratchFolder(), ['doctor', '--model', referenceModel('llama'), ...flags], gpu.env);
    expect(JSON.parse((await doctor('--json')).stdout)).toMatchObject({
      gpus: {
        'ONNX Runtime': { provider: 'webgpu', products: { agrees: true } },
        'llama.cpp': { provider: null },
      },
      model: {
        ways: [{ device: 'cpu' }, { way: 'fp16' }, { agrees: true }, { way: 'float32', agrees: true }],
      },
    });
    gpu.turnFaulty();
    const { stdout } = await doctor();
    expect(stdout).toMatch(/^webgpu +float32 .* NO: it differs by/m);
    expect(stdout).not.toContain('yes:');
  });

  test("a classifier gives PyTorch's values", async () => {
    const { text, logits } = encoderCases('bert')[0]!;
    const settings = 'data: data.csv\nlabels: [negative, neutral, positive]';
    const folder = scratchFolder({
      'data.csv': `text,label\n${text},neutral\n`,
      'p.prompty': promptText(settings, undefined, referenceModel('bert')),
    });
    await evalJson(folder, onGpu('float32'), softwareGpu().env);
    expect(largestGap(firstRowsScores(folder), logSoftmax(logits))).toBeLessThan(1e-3);
  });

  test('auto finds it slower, takes the CPU, and remembers', async () => {
    const [folder, { env }] = [project(), softwareGpu()];
    const run = () => assay(folder, ['eval', 'p.prompty', '--no-cache'], env);
    const [first, second] = [await run(), await run()];
    expect([first.stdout, second.stdout]).toEqual([
      expect.stringContaining('(int8, cpu)'),
      expect.stringContaining('(int8, cpu)'),
    ]);
    expect([first, second].map(({ stderr }) => stderr.includes('Looking for a GPU'))).toEqual([true, false]);
  });
});
