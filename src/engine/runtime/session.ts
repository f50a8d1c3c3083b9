import { InferenceSession } from 'onnxruntime-node';
import type { Provider } from './provider';
import type { Feeds } from './tensors';

/** `model` is a graph's file or its bytes. */
export function openSession(
  model: string | Uint8Array,
  provider: Provider,
  more: InferenceSession.SessionOptions = {},
): Promise<InferenceSession> {
  const options: InferenceSession.SessionOptions = {
    executionProviders: [provider],
    // A memory pattern is one allocation for a whole call, which can pass Electron's limit of 2 GiB.
    enableMemPattern: false,
    logSeverityLevel: 3,
    ...more,
  };
  return typeof model === 'string'
    ? InferenceSession.create(model, options)
    : InferenceSession.create(model, options);
}

/** Runs a graph on those of the feeds that it takes. `bound` outputs are written in place. */
export function runGraphFor(session: InferenceSession, feeds: Feeds, bound: Feeds = {}): Promise<Feeds> {
  return session.run(
    Object.fromEntries(session.inputNames.map((name) => [name, feeds[name]!])),
    Object.fromEntries(session.outputNames.map((name) => [name, bound[name] ?? null])),
  );
}

/** The same, and looks the outputs' values up by name. */
export async function runGraph(
  session: InferenceSession,
  feeds: Feeds,
  bound: Feeds = {},
): Promise<(name: string) => Float32Array> {
  const outputs = await runGraphFor(session, feeds, bound);
  return (name) => outputs[name]!.data as Float32Array;
}
