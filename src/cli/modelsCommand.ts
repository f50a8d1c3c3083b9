import { sum } from 'd3-array';
import { bytes } from '../core/format';
import { modelsOnOffer, removeModel, storedModels } from '../node/models/inventory';
import { modelLocations } from '../node/models/locations';
import { machineMemory } from '../node/models/room';
import { alignColumns } from '../report/columns';
import { exitStatus, print, printJson, warn } from './terminal';

export async function listModels(flags: { json?: boolean }): Promise<number> {
  const stored = await storedModels(modelLocations(process.env));
  const memory = machineMemory();
  const offered = modelsOnOffer(memory);
  if (flags.json) {
    printJson({
      stored: stored.map(({ paths, ...model }) => model),
      suggested: offered.map(({ fit, ...model }) => model),
    });
    return exitStatus.done;
  }

  const total = sum(stored, (model) => model.downloadedBytes + model.builtBytes);
  const storedRows = stored.map(({ id, downloadedBytes, builtBytes, builds, quantizations }) => [
    id,
    bytes(downloadedBytes),
    bytes(builtBytes),
    [...builds, ...quantizations].sort().join(', '),
  ]);
  const offeredRows = offered.map(({ id, downloadBytes, fit, note }) => [
    id,
    bytes(downloadBytes),
    fit,
    note,
  ]);
  const sections = [
    stored.length
      ? alignColumns([[`Stored (${bytes(total)})`, 'Downloaded', 'Built', 'Weights'], ...storedRows], 'lrrl')
      : 'No model is stored.',
    alignColumns(
      [['Suggested', 'Download', `In this machine's ${bytes(memory)}`, ''], ...offeredRows],
      'lrl',
    ),
    'Any other Hugging Face id, a folder or a GGUF file can be a model too. To free disk space, run "assay models remove ID".',
  ];
  print(sections.join('\n\n'));
  return exitStatus.done;
}

export async function removeModels(ids: string[]): Promise<number> {
  for (const id of ids)
    warn(`Removed ${id}, which frees ${bytes(await removeModel(id, modelLocations(process.env)))}.`);
  return exitStatus.done;
}
