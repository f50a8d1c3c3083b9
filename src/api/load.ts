import type { Row } from '../core/data/dataset';
import { inputError } from '../core/diagnostics';
import { Batcher, type Batching } from '../core/frozen/batcher';
import type { Frozen } from '../core/frozen/format';
import { predictionOf, rowsOfObjects, type Prediction } from '../core/frozen/objects';
import { thaw } from '../core/frozen/thaw';
import { openClassifier } from '../core/labelling/classify';
import type { Measurement } from '../core/labelling/measured';
import { hasTextIn } from '../core/labelling/rowsToLabel';
import { describeModel } from '../core/predictors/kinds/predictorFor';
import { nothing } from '../core/tasks/readings';
import type { TaskName } from '../core/tasks/values';
import type { Work } from '../core/work';
import { diskFiles } from '../node/files';
import type { Host } from './host';
import { warmServices } from './warmServices';
import { serviceOptionsOf } from './withServices';

interface AboutClassifier {
  name: string;
  task: TaskName;
  labels: string[];
  /** The fields that each row must have. */
  inputs: string[];
  model: string;
  measured: Measurement[];
}

export interface LoadedClassifier {
  about: AboutClassifier;
  /** Throws an `InputError` for rows that it cannot take. Otherwise it gives what asks about them. */
  check(rows: unknown): (signal?: AbortSignal) => Promise<Prediction[]>;
  /** Waits for the rows that it was given, and frees the model. */
  close(): Promise<void>;
}

// Enough to fill the engine's packs, and few enough that a request which comes just after does not wait long.
const rowsInBatch = 64;

function batchingOf({ answer: { generate }, model, location }: Frozen): Batching {
  // Rows in one prompt can sway each other's answers, so those of two callers never share one.
  if (generate?.rowsPerRequest !== undefined) return { size: null, lanes: 1 };
  if (model.kind !== 'server') return { size: rowsInBatch, lanes: 1 };
  // A server takes a row at a time anyway, and a slow one then holds up no other.
  return { size: 1, lanes: Math.max(1, Math.floor((location.concurrency ?? 1) / generate!.samples)) };
}

/** Opens a frozen file and loads its model. It reads no dataset, and stores nothing. `work` is for the loading. */
export async function loadClassifier(file: string, host: Host, work: Work): Promise<LoadedClassifier> {
  const files = diskFiles('.');
  const { frozen, plan } = thaw(file, files.readText(file, undefined), files);
  const services = warmServices({
    ...(await serviceOptionsOf(host)),
    embeddingRevision: frozen.embeddingRevision,
  });
  const idle: Work = { signal: new AbortController().signal, onActivity: () => undefined };
  const open = (rows: Row[], own = idle) => openClassifier(plan, rows, services, { ...own, useCache: false });

  async function* answer(given: Row[]): AsyncGenerator<[number, Prediction][]> {
    const rows = given.map((row, index) => ({ ...row, index }));
    const hasText = (row: Row) => hasTextIn(row, frozen.data.needsText);
    const empty = predictionOf(plan, { reading: nothing, failure: 'The row has no text.' });
    yield rows.filter((row) => !hasText(row)).map(({ index }) => [index, { ...empty }]);
    for await (const results of (await open(rows.filter(hasText))).results)
      yield results.map((result) => [result.row.index, predictionOf(plan, result)]);
  }

  let model: string;
  try {
    // One row loads a local model and computes what all prompts share. A server is sent none.
    const first = await open(plan.frozen!.typicalRows.slice(0, 1), work);
    while (!(await first.results.next()).done);
    const base = plan.model.kind === 'learned' ? plan.model.base : plan.model;
    if (base?.kind === 'server') await services.openServer(base).load(work);
    model = describeModel(first.model);
  } catch (error) {
    services.stop();
    throw error;
  }

  const batcher = new Batcher(answer, batchingOf(frozen));
  const { name, task = 'single', labels, inputs, measured } = frozen;
  let isClosed = false;
  return {
    about: { name, task, labels: labels.map((label) => label.name), inputs, model, measured },
    check(objects) {
      if (isClosed) throw inputError(undefined, 'This classifier is closed. Load it again.');
      const rows = rowsOfObjects(frozen, plan, objects);
      return (signal) => batcher.add(rows, signal);
    },
    async close() {
      isClosed = true;
      await batcher.idle();
      services.stop();
    },
  };
}
