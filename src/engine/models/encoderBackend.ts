import { Tensor, type InferenceSession } from 'onnxruntime-node';
import type { EncoderSpec } from '../checkpoint/encoderSpec';
import { readMatrix, rowsOf, type Matrix, type TensorSource } from '../checkpoint/tensorSource';
import { CheckpointError } from '../checkpointError';
import { embeddingTablesOf } from '../graph/encoderGraph';
import { runGraph } from '../runtime/session';
import { distributionsIn, hiddenScore, ropeFeeds, wholeVectors, type Feeds } from '../runtime/tensors';
import type { ClassifierBackend } from './classifier';

/** Assay's own graph of a classifier. */
export function encoderBackend(
  spec: EncoderSpec,
  session: InferenceSession,
  tensors: TensorSource,
): ClassifierBackend {
  const tables = embeddingTablesOf(spec, tensors);
  return {
    contextLength: spec.contextLength,
    packSize: 512,
    async classify(texts) {
      const tokens = texts.flatMap(({ ids, types }) =>
        ids.map((id, position) => ({ id, position, type: types[position] ?? 0 })),
      );
      const embeddings = new Float32Array(tokens.length * spec.hidden);
      tokens.forEach(({ id, position, type }, i) => {
        const embedding = embeddings.subarray(i * spec.hidden, (i + 1) * spec.hidden);
        addRow(embedding, tables.words, id);
        // RoBERTa has one type, which the second text of a pair takes too.
        if (tables.types) addRow(embedding, tables.types, spec.firstPosition ? 0 : type);
        if (tables.positions) addRow(embedding, tables.positions, spec.firstPosition + position);
      });
      const output = await runGraph(session, {
        embeddings: new Tensor('float32', embeddings, [1, tokens.length, spec.hidden]),
        ...ropeFeeds(spec.ropes, tokens),
        ...paddingFeeds(
          spec,
          texts.map(({ ids }) => ids.length),
        ),
      });
      return distributionsIn(output('logProbabilities'), spec.classes.length, texts.length);
    },
  };
}

function addRow(sum: Float32Array, table: Matrix, row: number): void {
  if (row >= table.outputs) throw new CheckpointError('Its tokenizer gives tokens that its weights lack.');
  const values = readMatrix(rowsOf(table, row, 1));
  for (let i = 0; i < sum.length; i++) sum[i]! += values[i]!;
}

function paddingFeeds({ reach, pooling }: EncoderSpec, lengths: number[]): Feeds {
  const width = wholeVectors(Math.max(...lengths));
  const textTokens = new Int32Array(lengths.length * width);
  const tokenPlaces: number[] = [];
  const mask = new Float32Array(textTokens.length).fill(hiddenScore);
  const windowMask = new Float32Array(reach === null ? 0 : textTokens.length * width).fill(hiddenScore);
  const weights = new Float32Array(textTokens.length);
  lengths.forEach((length, text) => {
    const start = text * width;
    mask.fill(0, start, start + length);
    if (pooling === 'mean') weights.fill(1 / length, start, start + length);
    else weights[start] = 1;
    for (let i = 0; i < length; i++) {
      textTokens[start + i] = tokenPlaces.push(start + i) - 1;
      const row = (start + i) * width;
      if (reach !== null)
        windowMask.fill(0, row + Math.max(0, i - reach), row + Math.min(length, i + reach + 1));
    }
  });
  return {
    textTokens: new Tensor('int32', textTokens, [lengths.length, width]),
    tokenPlaces: new Tensor('int32', Int32Array.from(tokenPlaces)),
    mask: new Tensor('float32', mask, [lengths.length, 1, 1, width]),
    pooling: new Tensor('float32', weights, [lengths.length, 1, width]),
    ...(reach !== null && {
      windowMask: new Tensor('float32', windowMask, [lengths.length, 1, width, width]),
    }),
  };
}
