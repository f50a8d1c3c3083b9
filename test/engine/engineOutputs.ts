import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { onnx } from 'onnx-proto';
import { devDependencies } from '../../package.json';
import { onnxExports } from '../../src/engine/checkpoint/exports';
import { readOpenings } from '../../src/engine/decoding/openings';
import { ChatModel, type Reply, type States } from '../../src/engine/models/chatModel';
import { embed } from '../../src/engine/models/embedder';
import { loadModel, type LoadedModel } from '../../src/engine/models/load';
import type { Scores } from '../../src/engine/models/updates';
import { Graph } from '../../src/engine/runtime/onnxGraph';
import { chatTokenizerIn } from '../../src/engine/text/folderVocabulary';
import { fixedConversation } from '../../src/engine/text/fixedTexts';
import { TextTokenizer } from '../../src/engine/text/textTokenizer';
import { graphFileFor, type Weights } from '../../src/engine/weightFormats';
import { roundingGraph } from '../../src/engine/weights/rounding';
import { alteredCheckpoint } from '../support/alteredCheckpoint';
import {
  build,
  chatModel,
  collect,
  decoderFamilies,
  encoderFamilies,
  referenceModel,
} from '../support/reference';

/** Text that is the same on every processor, or numbers that are the same to within a tolerance. */
export type Output = string | { tolerance: number; values: (number | null)[] };
export type Outputs = Record<string, Output>;

// Processors sum in different orders. Between AVX-512, AVX2 and Arm, float32 results differ by up to 2e-5.
const floatTolerance = 1e-4;

// That is enough to round some weights the other way and, in the CPU's graphs, some activations, which moves scores by
// up to 0.5. Those scores can show only a large change. A small one shows in the graphs and the calibration.
const otherBuilds = [
  { weights: 'float32', forGpu: true, tolerance: floatTolerance },
  { weights: 'int8', forGpu: true, tolerance: 0.05 },
  { weights: 'int4', forGpu: true, tolerance: 0.25 },
  { weights: 'int8', forGpu: false, tolerance: 0.6 },
  { weights: 'int4', forGpu: false, tolerance: 1.5 },
] as const;

// With white space at the ends, accents, and text that looks like control tokens.
const texts = [' My order never came.\n', 'Déjà vu: <|end|> [SEP] </s> 😀', 'Thanks! It works.'];
const prompts = texts.map((content) => [
  { role: 'system', content: 'Is this a complaint?' },
  { role: 'user', content },
]);
const answers = ['yes', 'no', 'not sure'];
const encoderInputs = [...texts.map((text) => [text]), texts.slice(0, 2)];

/** What the engine gives on the tiny reference checkpoints, by name. */
export async function engineOutputs(): Promise<Outputs> {
  const outputs: Outputs = {
    ...libraryVersions(),
    ...tokenIds(),
    ...roundingGraphs(),
    ...(await choicesOfTokens()),
    embeddings: await embeddings(),
    'hidden states': await hiddenStates(),
    // The tiny tokenizers spell it out, so their calibration reads only its beginning.
    'conversation for calibration': digestOf(JSON.stringify(fixedConversation)),
  };
  for (const name of [...decoderFamilies, ...encoderFamilies])
    Object.assign(
      outputs,
      await outputsOfBuild(name, { weights: 'float32', forGpu: false, tolerance: floatTolerance }),
    );
  for (const name of ['llama', 'bert'])
    for (const options of otherBuilds) Object.assign(outputs, await outputsOfBuild(name, options));
  for (const [name, exported] of [
    ['gpt-neox-onnx', 'chat'],
    ['electra-onnx', 'classify'],
  ] as const) {
    const model = await loadModel({
      checkpoint: referenceModel(name),
      exported,
      weights: 'float32',
      revision: '',
    });
    outputs[`${name}: scores`] = numbers(await scoresOf(model));
  }
  return outputs;
}

const numbers = (values: (number | null)[], tolerance = floatTolerance): Output => ({
  tolerance,
  values: values.map((value) => value && Number(value.toFixed(6))),
});

const digestOf = (content: Uint8Array | string) =>
  createHash('sha256').update(content).digest('hex').slice(0, 16);

/** A new release can change kernels and tokenizers that the tiny checkpoints never reach. */
function libraryVersions(): Outputs {
  const names = ['onnxruntime-node', '@huggingface/transformers'] as const;
  return Object.fromEntries(names.map((name) => [`version of ${name}`, devDependencies[name]]));
}

function tokenIds(): Outputs {
  const withEnding = (ending: string) =>
    alteredCheckpoint('llama', {
      'tokenizer_config.json': {
        chat_template: `{{ strftime_now("%d %b %Y") }}{% for m in messages %}{{ m.role }}:{{ m.content }};{% endfor %}assistant:${ending}`,
      },
    });
  const chats = {
    llama: referenceModel('llama'),
    'a template that opens thinking': withEnding('<think>'),
    'a template that switches thinking': withEnding(
      '{% if enable_thinking is false %}<think></think>{% endif %}',
    ),
  };
  const outputs: Outputs = {};
  for (const [name, checkpoint] of Object.entries(chats)) {
    const tokenizer = chatTokenizerIn(checkpoint);
    const forAnswers = tokenizer.encodeForAnswers(prompts[1]!, answers);
    outputs[`${name}: token ids for scoring`] = JSON.stringify([forAnswers.prompt, ...forAnswers.answers]);
    for (const thinking of [undefined, false]) {
      const { prompt } = tokenizer.encodeForReply(prompts[0]!, thinking);
      outputs[`${name}: token ids with thinking ${String(thinking ?? 'unset')}`] = JSON.stringify(prompt);
    }
  }
  outputs['bert: token ids'] = JSON.stringify(
    new TextTokenizer(referenceModel('bert')).encode(texts.slice(0, 2)).ids,
  );
  return outputs;
}

/** Rounded weights differ between processors. The graphs that round them do not. */
function roundingGraphs(): Outputs {
  // The tiny checkpoints are too narrow to show a change that needs a real model's width.
  const width = 4096;
  const formats = ['rows8', 'blocks8', 'blocks4'] as const;
  return Object.fromEntries(
    formats.map((format) => [`rounding to ${format}: graph`, digestOf(roundingGraph(format, width))]),
  );
}

async function outputsOfBuild(
  name: string,
  { weights, forGpu, tolerance }: { weights: Weights; forGpu: boolean; tolerance: number },
): Promise<Outputs> {
  const checkpoint = referenceModel(name);
  const built = await build(checkpoint, weights, forGpu);
  const { digest, vectors } = readGraph(path.join(built, graphFileFor()));
  const inHalf = path.join(built, graphFileFor('half'));
  const openings = [...(await readOpenings(built)).values()].flat();
  const title = `${name} as ${weights} for the ${forGpu ? 'GPU' : 'CPU'}`;
  return {
    [`${title}: scores`]: numbers(
      await scoresOf(
        await loadModel({ checkpoint, built, provider: 'cpu', arithmetic: forGpu ? 'exact' : undefined }),
      ),
      tolerance,
    ),
    [`${title}: graph`]: digest,
    ...(existsSync(inHalf) && { [`${title}: graph in fp16`]: readGraph(inHalf).digest }),
    ...(weights !== 'float32' && {
      [`${title}: vectors in the graph`]: numbers(vectors.map((vector) => vector.readFloatLE())),
    }),
    ...(openings.length > 0 && {
      [`${title}: keys and values of first tokens`]: numbers(openings.map((array) => array[0]!)),
    }),
  };
}

/** The digest leaves out vectors of floats. Calibration computes some of them, so their last digits vary. */
function readGraph(file: string): { digest: string; vectors: Buffer[] } {
  const model = onnx.ModelProto.decode(readFileSync(file));
  const vectors: Buffer[] = [];
  for (const tensor of model.graph!.initializer!) {
    if (
      tensor.dataType !== onnx.TensorProto.DataType.FLOAT ||
      tensor.dims!.length !== 1 ||
      !tensor.rawData!.length
    )
      continue;
    vectors.push(Buffer.from(tensor.rawData!));
    tensor.rawData = new Uint8Array();
  }
  return { digest: digestOf(onnx.ModelProto.encode(model).finish()), vectors };
}

async function scoresOf(model: LoadedModel): Promise<Scores> {
  const updates =
    model instanceof ChatModel
      ? model.score({ prompts, typicalPrompts: prompts, answers, negligible: 0 })
      : model.classify({ texts: encoderInputs });
  return ((await collect(updates)) as Scores[]).flat();
}

/** Which tokens are generated, and which unlikely answers are left unfinished. */
async function choicesOfTokens(): Promise<Outputs> {
  const checkpoint = referenceModel('llama');
  const model = await chatModel(checkpoint, await build(checkpoint, 'float32'));
  const request = { prompts, typicalPrompts: prompts };
  const generate = async (temperature: number, samples: number[]) => {
    const updates = model.generate({ ...request, maxTokens: 8, temperature, seed: 1, samples });
    return JSON.stringify(((await collect(updates)) as Reply[][]).flat().map(({ tokens }) => tokens));
  };
  const shortAnswers = Array.from('abcdefghijklmnopqrstuvwxyz', (letter, i) =>
    i % 2 ? letter : `${letter}!`,
  );
  const scores = (await collect(model.score({ ...request, answers: shortAnswers }))) as Scores[];
  return {
    'llama: greedy replies': await generate(0, [0]),
    'llama: sampled replies': await generate(0.8, [0, 1]),
    'llama: scores without the negligible answers': numbers(scores.flat()),
  };
}

/** From an export that only looks tokens up in a table. Cutting, pooling and scaling are the engine's part. */
async function embeddings(): Promise<Output> {
  const [vocabulary, width] = [261, 4];
  const graph = new Graph();
  const values = Float32Array.from({ length: vocabulary * width }, (_, i) => Math.sin(i * i));
  const table = graph.constant('float32', [vocabulary, width], values);
  graph.output(
    'last_hidden_state',
    graph.op('Gather', [table, graph.input('input_ids', 'int64', ['texts', 'tokens'])]),
  );
  const longText = texts.join(' ').repeat(20);
  const folder = alteredCheckpoint('bert');
  const file = path.join(folder, onnxExports.float32.file);
  mkdirSync(path.dirname(file));
  writeFileSync(file, graph.encode());

  const vectors: number[][] = [];
  for await (const batch of embed(folder, [...texts, longText]))
    for (const [index, vector] of batch) vectors[index] = [...vector];
  return numbers(vectors.flat());
}

async function hiddenStates(): Promise<Output> {
  const checkpoint = referenceModel('llama');
  const model = await chatModel(checkpoint, await build(checkpoint, 'float32'));
  const blanks = [[{ role: 'user', content: '\uE000' }]];
  const request = { prompts: [prompts[0]!], blanks, typicalPrompts: [], typicalBlanks: [], answers };
  const [result] = (await collect(model.states(request))) as States[];
  return numbers(
    [...result!.states].filter((_, i) => i % 8 === 0),
    1e-3,
  );
}
