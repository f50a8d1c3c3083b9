import path from 'node:path';
import type { Run } from '../../src/core/runs/run';
import { planStep, planStudy } from '../../src/core/studies/planStudy';
import { runStudy } from '../../src/core/studies/runStudy';
import type { Work } from '../../src/core/work';
import { diskFiles } from '../../src/node/files';
import { RunStore } from '../../src/node/store/runStore';
import { scratchFolder } from './scratch';
import { quietly, servicesIn } from './services';

/** Evaluates the study `text` beside these files. */
export async function studyRuns(text: string, files: Record<string, string>, work: Partial<Work> = {}) {
  const folder = scratchFolder(files);
  const disk = diskFiles(folder);
  const store = new RunStore(path.join(folder, '.assay'));
  const plan = await planStudy({ file: path.join(folder, 's.assay.yaml'), text, overrides: [] }, disk);
  const planOf = async (step: (typeof plan.steps)[number]) => (await planStep(step, disk)).plans[0];
  const runs: Run[] = [];
  for await (const run of runStudy(plan, planOf, servicesIn(store), { ...quietly, ...work })) runs.push(run);
  return { runs, store };
}
