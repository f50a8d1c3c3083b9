import path from 'node:path';
import { InferenceSession } from 'onnxruntime-node';
import { graphFile } from './graph/graph';

export function openSession(
  built: string,
  options: InferenceSession.SessionOptions = {},
): Promise<InferenceSession> {
  return InferenceSession.create(path.join(built, graphFile), {
    executionProviders: ['cpu'],
    // A memory pattern is one allocation for a whole call, which can pass Electron's limit of 2 GiB.
    enableMemPattern: false,
    logSeverityLevel: 3,
    ...options,
  });
}
