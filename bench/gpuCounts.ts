import { readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { max, sum } from 'd3-array';
import { onnx } from 'onnx-proto';
import { InferenceSession, type Tensor } from 'onnxruntime-node';
import { buildModel } from '../src/engine/build/buildModel';
import type { ChatModel } from '../src/engine/models/chatModel';
import { loadModel, type BuiltRequest } from '../src/engine/models/load';
import { findWebGpu } from '../src/engine/runtime/findGpu';
import { graphFileFor, type Arithmetic } from '../src/engine/weightFormats';
import { fewShotRequest, trueShapes, writeRandomCheckpoint } from './randomCheckpoint';
import { against, type Options } from './workbench';

// What the GPU's graph costs, counted and not timed, so that a software adapter will do.

interface ProfileEvent {
  cat: string;
  name: string;
  args?: { op_name?: string; provider?: string; output_size?: string };
}

const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(1)} MB`;

/** Scores a request with ONNX Runtime's profiler on, and notes the bytes of each call that are not keys or values. */
async function observe(load: BuiltRequest, request: ReturnType<typeof fewShotRequest>, scratch: string) {
  const calls: { bytes: number; tokens: number; storesOnHost: number }[] = [];
  const create = InferenceSession.create.bind(InferenceSession);
  let session: InferenceSession | undefined;
  Object.assign(InferenceSession, {
    async create(file: string, options: InferenceSession.SessionOptions) {
      Object.assign(InferenceSession, { create });
      session = await create(file, {
        ...options,
        enableProfiling: true,
        profileFilePrefix: path.join(scratch, 'profile'),
      });
      const run = session.run.bind(session);
      return Object.assign(session, {
        async run(feeds: Record<string, Tensor>, fetches: InferenceSession.FetchesType) {
          const outputs = await run(feeds, fetches);
          const isStore = (name: string) => /^(earlier )?(keys|values)\d/.test(name);
          const others = Object.entries({ ...feeds, ...outputs }).filter(([name]) => !isStore(name));
          calls.push({
            bytes: sum(others, ([, { data }]) => (data as Float32Array).byteLength),
            tokens: feeds.embeddingRows!.size,
            storesOnHost: Object.entries(outputs).filter(
              ([name, { location }]) => isStore(name) && location === 'cpu',
            ).length,
          });
          return outputs;
        },
      });
    },
  });
  const updates = ((await loadModel(load)) as ChatModel).score(request);
  while (!(await updates.next()).done);
  session!.endProfiling();
  await session!.release();
  const file = path.join(
    scratch,
    readdirSync(scratch).find((name) => name.startsWith('profile'))!,
  );
  const events = JSON.parse(readFileSync(file, 'utf8')) as ProfileEvent[];
  rmSync(file);
  return {
    calls,
    nodes: events.filter(({ cat }) => cat === 'Node'),
    dispatches: events.filter(({ cat }) => cat === 'Api').length,
  };
}

async function buildWith(layers: number, scratch: string) {
  const [checkpoint, built] = [path.join(scratch, `phi-${layers}`), path.join(scratch, `built-${layers}`)];
  writeRandomCheckpoint(checkpoint, trueShapes['Phi-3-mini'], layers);
  const steps = buildModel({ checkpoint, weights: 'int4', forGpu: true, target: built });
  while (!(await steps.next()).done);
  return { checkpoint, built };
}

/** The conditions in ONNX Runtime's source for its subgroup-matrix and DP4A kernels. */
function reportProducts(built: string): void {
  const { graph } = onnx.ModelProto.decode(readFileSync(path.join(built, graphFileFor('half'))));
  const products = graph!.node!.filter(({ opType }) => opType === 'MatMulNBits');
  const fast = products.filter(({ attribute }) => {
    const { K, N, block_size, accuracy_level } = Object.fromEntries(
      attribute!.map(({ name, i }) => [name!, Number(i)]),
    );
    return accuracy_level === 4 && block_size === 32 && K! % 128 === 0 && N! % 64 === 0;
  });
  console.log(
    `Products that suit the fast kernels: ${fast.length} of ${products.length}`,
    against(fast.length === products.length, 'all'),
  );
}

export async function gpuCounts({ scratch }: Options): Promise<void> {
  const found = await findWebGpu();
  if (!found.provider)
    throw new Error(`It needs a WebGPU adapter (${found.reason}). docs/performance.md says how to get one.`);
  const [one, two] = [await buildWith(1, scratch), await buildWith(2, scratch)];
  reportProducts(two.built);

  for (const arithmetic of ['fast', ...(found.hasHalf ? ['half'] : [])] as Arithmetic[]) {
    const onGpu = (model: typeof one) =>
      observe({ ...model, provider: 'webgpu', arithmetic }, fewShotRequest(1, 1), scratch);
    const [shallow, deep] = [await onGpu(one), await onGpu(two)];
    const onCpu = new Set(
      deep.nodes.flatMap(({ args }) => (args?.provider === 'CPUExecutionProvider' ? args.op_name! : [])),
    );
    const inLayer = (deep.dispatches - shallow.dispatches) / deep.calls.length;
    const leaving = sum(deep.calls, ({ storesOnHost }) => storesOnHost);
    console.log(`${arithmetic}: ${inLayer} dispatches a layer`, against(inLayer > 0 && inLayer <= 35, '35'));
    console.log(
      `${arithmetic}: on the CPU: ${[...onCpu].join(', ') || 'no node'}`,
      against(onCpu.size === 0, 'none'),
    );
    console.log(
      `${arithmetic}: keys and values that left the device: ${leaving}`,
      against(leaving === 0, 'none'),
    );
  }

  // Sizes are the same wherever the graph runs, and a software adapter would take many minutes over these.
  const onCpu = { ...one, provider: 'cpu', arithmetic: 'fast' } as const;
  const { calls } = await observe(onCpu, fewShotRequest(60), scratch);
  const most = max(calls, ({ bytes }) => bytes)!;
  const worst = most + 4 * trueShapes['Phi-3-mini'].hidden_size * max(calls, ({ tokens }) => tokens)!;
  console.log(
    `Copied for a pack of ${max(calls, ({ tokens }) => tokens)!} tokens: ${megabytes(most)}`,
    against(most < 5e6, '5 MB'),
  );
  console.log(`If no token came twice in it: under ${megabytes(worst)}`);
  const { nodes } = await observe(onCpu, fewShotRequest(20, 4000), scratch);
  const largest = max(nodes, ({ args }) => Number(args?.output_size))!;
  console.log(
    `The largest tensor after 4,000 shared tokens: ${megabytes(largest)}`,
    against(largest <= 2 ** 27, '128 MiB'),
  );
}
