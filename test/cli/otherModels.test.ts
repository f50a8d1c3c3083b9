import { describe, expect, onTestFinished, test } from 'vitest';
import { alteredCheckpoint } from '../support/alteredCheckpoint';
import { assay, evalJson } from '../support/cli';
import { startMockHub } from '../support/mockHub';
import { promptText } from '../support/prompts';
import { decoderCases, encoderCases, logSoftmax, referenceModel } from '../support/reference';
import { rowsOf } from '../support/rows';
import { scratchFolder } from '../support/scratch';

const exactRows = ['--set', 'model.weights=float32', '--rows', 'rows.jsonl'];
const project = (model: string, labels: string, text: string, body = '') =>
  scratchFolder({
    'data.csv': `text,note,more,label\n"${text}",n,m,a\n`,
    'p.prompty': promptText(`data: { file: data.csv, text: text }\nlabels: ${labels}`, body, model),
  });

describe('a fine-tuned classifier', () => {
  const { text, logits } = encoderCases('bert')[0]!;
  const probabilities = logSoftmax(logits).map(Math.exp);
  const names = probabilities.map((_, i) => `class${i}`);
  const best = probabilities.indexOf(Math.max(...probabilities));
  const others = names.filter((_, i) => i !== best);
  const model = () =>
    alteredCheckpoint('bert', { 'config.json': { id2label: Object.fromEntries(names.entries()) } });

  test('reads data.text, needs no template, and has its labels matched as gold cells are', async () => {
    const folder = project(model(), `{ a: CLASS${best}, b: [${others.join(', ')}] }`, text);
    await evalJson(folder, exactRows);
    const [row] = rowsOf(folder);
    expect(row!.probabilities!.a).toBeCloseTo(probabilities[best]!, 4);
    expect(row).toMatchObject({ output: names[best], labelMass: expect.closeTo(1, 5) as number });
  });

  test('is unparsed where its likeliest label matches none', async () => {
    const folder = project(model(), `{ a: ${others[0]!} }`, text);
    expect(await evalJson(folder, exactRows)).toMatchObject({ rows: 1, unparsed: 1, accuracy: 0 });
  });

  test('is refused if none of its labels matches, or with three texts', async () => {
    const folder = project(model(), '[a, b]', text);
    expect((await assay(folder, ['eval', 'p.prompty'])).stderr).toMatch(
      /p\.prompty:2:8: None of the classifier's labels \("class0"/,
    );
    const { stderr } = await assay(folder, ['eval', 'p.prompty', '--set', 'data.text=[text, note, more]']);
    expect(stderr).toContain('one text or a pair');
  });

  test('but a chat model still needs a template that reads the row', async () => {
    const { status, stderr } = await assay(project(referenceModel('llama'), '[a, b]', text), [
      'eval',
      'p.prompty',
    ]);
    expect([status, stderr]).toEqual([2, expect.stringContaining('reads nothing from the row')]);
  });
});

describe("a repository's own ONNX export", () => {
  test("of a chat model gives PyTorch's whole answers, and says that it is the slower path", async () => {
    const hub = await startMockHub(referenceModel('gpt-neox-onnx'));
    onTestFinished(() => hub.close());
    const env = { HF_ENDPOINT: hub.endpoint, HF_HUB_CACHE: scratchFolder(), ASSAY_CACHE: scratchFolder() };
    const { messages, continuations } = decoderCases('gpt-neox-onnx')[0]!;
    const folder = project('test/tiny', '{ a: [yes], b: [no] }', messages[0]!.content, 'user:\n{{ text }}');
    expect((await assay(folder, ['eval', 'p.prompty', '--rows', 'rows.jsonl'], env)).stdout).toContain(
      'the slower path',
    );
    const [{ probabilities, labelMass }] = rowsOf(folder) as [ReturnType<typeof rowsOf>[0]];
    expect(Math.log(probabilities!.b! * labelMass!)).toBeCloseTo(continuations.no!.logprob, 4);
    const { stderr } = await assay(folder, ['eval', 'p.prompty', '--set', 'model.weights=int4'], env);
    expect(stderr).toContain('no ONNX export as int4. Set model.weights to float32');
  });

  test("of a classifier gives PyTorch's probabilities", async () => {
    const { text, logits } = encoderCases('electra-onnx')[0]!;
    const folder = project(referenceModel('electra-onnx'), '{ a: good, b: bad, c: neutral }', text);
    await evalJson(folder, exactRows);
    expect(rowsOf(folder)[0]!.probabilities!.b).toBeCloseTo(Math.exp(logSoftmax(logits)[1]!), 4);
  });
});
