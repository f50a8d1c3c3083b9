import { serialize } from 'node:v8';
import { parentPort } from 'node:worker_threads';
import { InputError } from '../core/diagnostics';
import { TableCache } from './datasets/tableCache';
import { diskFiles } from './files';
import { plansIn, type ReaderData, type ReaderReply } from './reader';
import { readerJobs } from './readerJobs';

const rowsInPart = 5000;
const tables = new TableCache();

async function answer({ job, request, files }: ReaderData): Promise<ReaderReply> {
  try {
    const result = await readerJobs[job](request as never, diskFiles(process.cwd(), { ...files, tables }));
    const parts = plansIn(result).map((plan) => {
      const { rows } = plan;
      plan.rows = [];
      return Array.from({ length: Math.ceil(rows.length / rowsInPart) }, (_, i) =>
        serialize(rows.slice(i * rowsInPart, (i + 1) * rowsInPart)),
      );
    });
    return { result, parts };
  } catch (error) {
    if (error instanceof InputError) return { diagnostics: error.diagnostics };
    throw error;
  }
}

parentPort!.on(
  'message',
  (data: ReaderData) => void answer(data).then((reply) => parentPort!.postMessage(reply)),
);
