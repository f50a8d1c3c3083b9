import path from 'node:path';
import { evaluate } from '../../src/core/runner/evaluate';
import type { Run } from '../../src/core/runs/run';
import { RunStore } from '../../src/node/store/runStore';
import { planOf, promptText, type Setup } from './prompts';
import { scratchFolder } from './scratch';
import { quietly, servicesIn } from './services';

/** A finished run whose predictions are the data's column "guess". */
export async function columnRun(
  data: Setup['data'],
  settings = 'data: data.csv',
  files?: Setup['files'],
): Promise<Run> {
  const plan = await planOf({ prompt: promptText(`${settings}\nmodel: { column: guess }`), data, files });
  return evaluate(plan, servicesIn(new RunStore(path.join(scratchFolder(), '.assay'))), quietly);
}
