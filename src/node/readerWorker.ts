import { parentPort, workerData } from 'node:worker_threads';
import { InputError } from '../core/diagnostics';
import { locateRow } from '../core/evaluation/locate';
import { planRuns } from '../core/evaluation/plan';
import { diskFiles } from './files';
import type { ReaderData, ReaderReply } from './reader';

function answer({ job, workingDirectory, unsaved }: ReaderData): ReaderReply {
  const files = diskFiles(workingDirectory, unsaved);
  try {
    return { result: job.kind === 'plan' ? planRuns(job, files) : locateRow(job.data, job.id, files) };
  } catch (error) {
    if (error instanceof InputError) return { diagnostics: error.diagnostics };
    throw error;
  }
}

parentPort?.postMessage(answer(workerData as ReaderData));
