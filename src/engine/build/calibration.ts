import { Tensor } from 'onnxruntime-node';
import type { DecoderSpec } from '../checkpoint/decoderSpec';
import type { TensorSource } from '../checkpoint/tensorSource';
import { packFeeds, trunkFeeds } from '../decoding/feeds';
import { KeyValueStore } from '../decoding/keyValueStore';
import { Pack } from '../decoding/pack';
import { TokenNode } from '../decoding/tokenTree';
import { cpuParts } from '../graph/cpuParts';
import { addLayer, embeddingsOf, finalNorm, headOf } from '../graph/decoderGraph';
import { Graph } from '../runtime/onnxGraph';
import { openSession, runGraph } from '../runtime/session';
import type { ChatTokenizer } from '../text/chatTokenizer';
import { fixedConversation } from '../text/fixedTexts';
import { Observer } from './observer';

export interface Calibration {
  balances: Map<string, Float32Array>;
  openings: Map<number, Float32Array[]>;
}

const mostTokens = 128;

/**
 * Runs a short conversation through the model in float32, a layer at a time so that only one is in memory. It finds
 * how large each channel's activations are, and the exact keys and values of a prompt's first token. It fills
 * in the calibration that it is given, and yields the share done.
 */
export async function* calibrate(
  spec: DecoderSpec,
  tensors: TensorSource,
  tokenizer: ChatTokenizer,
  { balances, openings }: Calibration,
): AsyncGenerator<number> {
  const tokensOfText = tokenizer
    .encodeChat(fixedConversation)
    .slice(0, Math.min(mostTokens, spec.contextLength));
  const root = TokenNode.fork(0, false);
  const pack = new Pack(Infinity);
  for (const tokens of [tokensOfText, ...tokenizer.firstTokens().map((token) => [token])])
    pack.add(root.descend(tokens));
  const empty = new KeyValueStore(spec);
  const context = { trunkLength: 0, store: empty, firstUnused: 0 };
  const { feeds, bound } = packFeeds(pack, spec, embeddingsOf(spec, tensors), context);
  Object.assign(feeds, trunkFeeds(spec, 0, empty));

  for (const token of root.children.keys()) openings.set(token, []);
  const laterTokens = pack.nodes.flatMap(({ position }, i) => (position > 0 ? i : []));
  const buffers: Float32Array[] = [];
  for (let layer = 0; layer < spec.layers.length; layer++) {
    const graph = new Graph();
    const observer = new Observer(graph, buffers);
    const parts = { graph, projector: observer, tensors, device: cpuParts(graph, spec) };
    const next = addLayer(spec, parts, parts.device.embeddings(), layer);
    graph.output('next', next);
    if (layer === spec.layers.length - 1)
      observer.observe(finalNorm(spec, parts, next), headOf(spec, tensors));

    const session = await openSession(graph.encode(), 'cpu');
    const output = await runGraph(session, { ...feeds, ...observer.feeds }, bound);
    await session.release();
    feeds.embeddings = new Tensor('float32', output('next'), feeds.embeddings!.dims);
    for (const [name, balance] of observer.balances(output, laterTokens)) balances.set(name, balance);
    for (const [token, node] of root.children) {
      const start = pack.indexOf.get(node)! * empty.width;
      openings
        .get(token)!
        .push(
          ...['keys', 'values'].map((name) => output(`${name}${layer}`).slice(start, start + empty.width)),
        );
    }
    yield (layer + 1) / spec.layers.length;
  }
}
