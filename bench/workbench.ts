import { mkdtempSync } from 'node:fs';
import path from 'node:path';
import { createServices } from '../src/api/services';
import { InputError } from '../src/core/diagnostics';
import { checkpointOf } from '../src/core/predictors/kinds/predictorFor';
import { planRuns, type Plan } from '../src/core/plans/plan';
import { evaluate } from '../src/core/runner/evaluate';
import { workOf } from '../src/core/runs/describe';
import { judgeRun } from '../src/core/runs/judge';
import { parseOverride } from '../src/core/settings/overrides';
import { EngineProcess } from '../src/node/engine/engineProcess';
import { diskFiles } from '../src/node/files';
import { openCheckpoint } from '../src/node/models/checkpoint';
import { openLocalModel } from '../src/node/models/localModel';
import { modelLocations } from '../src/node/models/locations';
import { RunStore } from '../src/node/store/runStore';

export interface Options {
  /** The folder of public datasets. */
  data: string;
  scratch: string;
  models: string[];
  /** Overrides each benchmark's own number of rows. */
  rows?: number;
  /** A store whose cache outlives the benchmark. */
  store?: string;
  /** Narrows a benchmark that has several. */
  tasks?: string[];
  python?: string;
  ggufFolder: string;
  peer?: { server: string; ggufFolder: string };
}

export const bundleFolder = path.join(__dirname, '..');
export const bundle = (name: string) => path.join(bundleFolder, name);

const loopbackOnly = {
  keyFor: () => Promise.resolve(undefined),
  requireFileConsent: () => Promise.resolve(),
  hasConsent: () => false,
  requireConsent: () => Promise.reject(new Error('Benchmarks send nothing off this machine.')),
};

export const quietly = { signal: new AbortController().signal, onActivity: () => undefined };

export async function planOf(prompt: string, model: string, ...settings: string[]): Promise<Plan> {
  const overrides = [`model=${model}`, 'model.device=cpu', ...settings].map(parseOverride);
  const { plans, diagnostics } = await planRuns(
    { file: 'bench.prompty', text: prompt, overrides },
    diskFiles('.'),
  );
  if (!plans[0]) throw new InputError(diagnostics);
  return plans[0];
}

/** An engine process of its own, so that its peak memory and its trunk owe nothing to earlier work. */
export class Workbench {
  readonly engine = new EngineProcess({ script: bundle('engine.js') });
  readonly host;

  constructor(
    private readonly scratch: string,
    cache?: string,
  ) {
    const locations = modelLocations({ ...process.env, ...(cache && { ASSAY_CACHE: cache }) });
    this.host = {
      engine: this.engine,
      locations,
      hubToken: process.env.HF_TOKEN,
      servers: loopbackOnly,
      bundleFolder,
    };
  }

  checkpoint(plan: Plan) {
    return openCheckpoint(checkpointOf(plan)!, this.host, quietly, () => undefined);
  }

  async load(plan: Plan): Promise<void> {
    const model = await openLocalModel(checkpointOf(plan)!, this.host, {
      ...quietly,
      accept: () => undefined,
    });
    await model.load(quietly);
  }

  /** The product's whole path, store included, with an empty answer cache. Its time leaves out loading the model. */
  async evaluate(plan: Plan) {
    const store = new RunStore(mkdtempSync(path.join(this.scratch, 'store-')));
    await this.load(plan);
    const before = this.engine.usage.computedTokens;
    const run = await evaluate(plan, createServices(store, this.host), { ...quietly, useCache: false });
    const { peakMemory, computedTokens } = this.engine.usage;
    return {
      rows: new Map(judgeRun(run).map((judged) => [judged.row.id, judged])),
      accuracy: run.ending!.headline.accuracy,
      seconds: run.ending!.seconds,
      speed: workOf(run).rowsPerSecond!,
      tokens: computedTokens - before,
      peakMemory,
    };
  }
}

export type Measured = Awaited<ReturnType<Workbench['evaluate']>>;

export async function using<T>(bench: Workbench, work: (bench: Workbench) => Promise<T>): Promise<T> {
  try {
    return await work(bench);
  } finally {
    bench.engine.stop();
  }
}

export function measure({ scratch }: Options, plan: Plan): Promise<Measured> {
  return using(new Workbench(scratch), (bench) => bench.evaluate(plan));
}

/** The share of the reference's rows that get its label. */
export function agreement(
  reference: Pick<Measured, 'rows'>,
  predictedOf: (id: string) => string | null | undefined,
): number {
  return (
    [...reference.rows].filter(([id, { predicted }]) => predictedOf(id) === predicted).length /
    reference.rows.size
  );
}

export async function timed<T>(work: () => Promise<T>): Promise<{ result: T; seconds: number }> {
  const start = performance.now();
  return { result: await work(), seconds: (performance.now() - start) / 1000 };
}

export const gigabytes = (bytes: number) => `${(bytes / 1e9).toFixed(2)} GB`;

export const against = (isMet: boolean, target: string) => `[${isMet ? 'meets' : 'MISSES'} ${target}]`;
