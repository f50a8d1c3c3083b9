import type { Row } from '../data/dataset';
import type { Files } from '../data/files';
import { hash } from '../data/hash';
import { inputError, wholeLine } from '../diagnostics';
import type { LocalIdentity } from '../models/identity';
import type { LocalModel } from '../models/ports';
import type { PlannedModel } from '../predictors/kinds/predictorFor';
import { serverDefaults, type PricedServer } from '../predictors/server/planServer';
import type { RunSummary } from '../runs/run';
import type { Frozen } from './format';

// A planned model as a frozen file holds it, and back.

const ownWeights = ['int8', 'int4', 'float32'] as const;

/** `pathsOf` gives the places in which to look for a model's folder. */
export function frozenModelOf(
  planned: PlannedModel,
  { header, ending }: RunSummary,
  pathsOf: (path: string) => string[],
): Pick<Frozen, 'model' | 'location'> {
  const model = planned.kind === 'learned' ? planned.base : planned;
  if (model?.kind === 'baseline') {
    // The commonest label needs no text.
    const training = model.training.map(({ text, gold }) => ({
      text: model.name === 'tfidf' ? text : '',
      gold,
    }));
    return { model: { ...model, training }, location: {} };
  }
  if (model?.kind === 'server') {
    const { url, concurrency, requestsPerMinute, timeout, price, ...rest }: PricedServer = model;
    return {
      model: { ...rest, reportedModels: ending!.reportedModels },
      location: { url, concurrency, requestsPerMinute, timeout, price },
    };
  }
  if (model?.kind !== 'local') return { model: { kind: 'embedding' }, location: {} };
  const { revision, weights, engine, device } = (
    header.model.kind === 'learned' ? header.model.base : header.model
  ) as LocalIdentity;
  return {
    model: { kind: 'local', id: model.id, revision, weights, engine },
    // What was measured on a GPU must still run on a machine that has none.
    location: {
      device: device === 'cpu' ? 'cpu' : 'auto',
      paths: model.path === undefined ? undefined : pathsOf(model.path),
    },
  };
}

export function plannedModelOf(file: string, frozen: Frozen, typicalRows: Row[], files: Files): PlannedModel {
  const { model, readout } = frozen;
  if (model.kind === 'baseline') return model;
  const base = baseOf(file, frozen, files);
  if (!readout) return base!;
  const { trainedOn, ...final } = readout;
  return {
    kind: 'learned',
    base,
    teaching: { source: file, rows: typicalRows.map((row) => ({ ...row, gold: '' })), groups: [] },
    taught: {
      readouts: { final, folds: [], summary: { uses: [], curve: [], checkedRows: 0 } },
      id: hash(JSON.stringify(final)),
      rows: trainedOn,
      warnings: [],
    },
    isMeasured: false,
  };
}

function baseOf(
  file: string,
  { model, location }: Frozen,
  files: Files,
): LocalModel | PricedServer | undefined {
  if (model.kind === 'server') {
    const { reportedModels, ...rest } = model;
    const { url, requestsPerMinute, price } = location;
    const { concurrency = serverDefaults.concurrency, timeout = serverDefaults.timeout } = location;
    return { ...rest, url: url!.replace(/\/+$/, ''), concurrency, requestsPerMinute, timeout, price };
  }
  if (model.kind !== 'local') return undefined;
  const [{ id, revision }, { device, paths }, place] = [model, location, wholeLine(file, 1)];
  // A GGUF file's weights are those of the file.
  const common = {
    kind: 'local',
    id,
    weights: ownWeights.find((one) => one === model.weights),
    device,
    place,
  } as const;
  if (!paths) return { ...common, revision };
  const places = paths.map((path) => files.resolve(path, file));
  const path = places.find((one) => files.exists(one));
  if (path !== undefined) return { ...common, path };
  throw inputError(
    place,
    `The model is not at ${[...new Set(places)].join(' or ')}. Put it there, or correct location.paths in this file.`,
  );
}
