import { AutoModel, AutoTokenizer, matmul, mean_pooling, Tensor } from '@huggingface/transformers';

// The length that the sentence model was trained on. A longer text is known by its beginning.
const mostTokens = 256;
const mostCharacters = 16 * mostTokens;
const charactersInBatch = 2000;
const queriesAtOnce = 64;

async function load(folder: string) {
  const options = { local_files_only: true };
  const tokenizer = await AutoTokenizer.from_pretrained(folder, options);
  // The quantized export scales a whole batch alike, so a text's vector would depend on its neighbours.
  const model = await AutoModel.from_pretrained(folder, { ...options, dtype: 'fp32', device: 'cpu' });
  return { folder, tokenizer, model };
}

let loaded: Awaited<ReturnType<typeof load>> | undefined;

/** Yields unit vectors for the texts, a few at a time, each with its text's index. `folder` holds an ONNX export. */
export async function* embed(folder: string, texts: string[]): AsyncGenerator<[number, Float32Array][]> {
  if (texts.length === 0) return;
  if (loaded?.folder !== folder) loaded = await load(folder);
  const { tokenizer, model } = loaded;
  // Texts of like length need little padding.
  const queue = [...texts.keys()].sort((a, b) => texts[a]!.length - texts[b]!.length);
  while (queue.length) {
    const batch = queue.splice(-Math.ceil(charactersInBatch / (20 + texts[queue.at(-1)!]!.length)));
    const cut = batch.map((index) => texts[index]!.slice(0, mostCharacters));
    const inputs = tokenizer(cut, { padding: true, truncation: true, max_length: mostTokens });
    const { last_hidden_state } = (await model.forward(inputs)) as { last_hidden_state: Tensor };
    const vectors = mean_pooling(last_hidden_state, inputs.attention_mask).normalize(2, -1);
    const width = vectors.dims[1]!;
    yield batch.map((index, i) => [index, (vectors.data as Float32Array).slice(i * width, (i + 1) * width)]);
  }
}

/** For each query, the `amount` nearest candidates of each group, all together, the nearest first. Groups are consecutive. */
export async function nearestOf(
  queries: Float32Array[],
  candidates: Float32Array[],
  groupSizes: number[],
  amount: number,
): Promise<number[][]> {
  const matrixOf = (vectors: Float32Array[]) => {
    const width = vectors[0]!.length;
    const values = new Float32Array(vectors.length * width);
    vectors.forEach((vector, i) => values.set(vector, i * width));
    return new Tensor('float32', values, [vectors.length, width]);
  };
  const columns = matrixOf(candidates).transpose(1, 0);
  const found: number[][] = [];
  for (let first = 0; first < queries.length; first += queriesAtOnce) {
    const some = queries.slice(first, first + queriesAtOnce);
    const products = (await matmul(matrixOf(some), columns)).data as Float32Array;
    some.forEach((_, i) => {
      const closeness = products.subarray(i * candidates.length);
      let end = 0;
      const best = groupSizes.flatMap((size) => highest(closeness, (end += size) - size, end, amount));
      found.push(best.sort((a, b) => closeness[b]! - closeness[a]!));
    });
  }
  return found;
}

function highest(values: Float32Array, from: number, to: number, amount: number): number[] {
  const best: number[] = [];
  for (let i = from; i < to; i++) {
    if (best.length === amount && values[i]! <= values[best[amount - 1]!]!) continue;
    best.splice(best.findLastIndex((other) => values[other]! >= values[i]!) + 1, 0, i);
    best.length = Math.min(best.length, amount);
  }
  return best;
}
