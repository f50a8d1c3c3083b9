import path from 'node:path';
import { version } from '../../package.json';
import { inputError, type Diagnostic } from '../core/diagnostics';
import { frozenText } from '../core/frozen/file';
import { frozenEnding, isFrozenFile } from '../core/frozen/fileName';
import type { Frozen } from '../core/frozen/format';
import { freeze } from '../core/frozen/freeze';
import type { PromptInput } from '../core/plans/plan';
import { mayBePaid } from '../core/runs/cost';
import type { Work } from '../core/work';
import { checkOutput, type Output } from '../node/outputs/checkOutput';
import { writeOutput } from '../node/outputs/writeOutput';
import { diskPaths } from '../node/paths';
import { withoutReplacedAnswers } from '../node/store/afresh';
import { estimatePlans, type Estimable } from './estimate';
import type { Host } from './host';
import { readRun } from './storedRuns';
import { needsEngine, withServices } from './withServices';

interface CheckedFreezing extends Estimable {
  warnings: Diagnostic[];
  /** The files that it reads or that the prompt names, which no output may replace. */
  inputs: string[];
  /** Measures the prompt, and writes the frozen file. It stores nothing else but the answers, in the cache. */
  run(output: Output, work: Work): Promise<Frozen>;
}

/** Reads the data and checks all that needs no model. If anything is wrong, it throws an `InputError`. */
export async function checkFreezing(input: PromptInput, host: Host): Promise<CheckedFreezing> {
  const store = host.storeOf(input.file);
  const plan = await host.runDatasetJob('planFreezing', input);
  return {
    warnings: plan.warnings,
    inputs: plan.inputs,
    mayBePaid: mayBePaid(plan.run),
    estimate: (work) => estimatePlans([plan.run], { file: input.file, useCache: true }, host, work),
    async run(output, work) {
      if (!isFrozenFile(output.file))
        throw inputError(undefined, `A frozen classifier needs a name that ends in ${frozenEnding}.`);
      await checkOutput(output);
      const context = {
        ...diskPaths('.'),
        file: path.resolve(output.file),
        version,
        readRun: (runId: string) => readRun({ store, runId }),
      };
      const frozen = await withServices({ host, store, usesEngine: needsEngine(plan.run), work }, (all) =>
        withoutReplacedAnswers({ store, input, useCache: true }, all, (services) =>
          freeze(plan, context, services, { ...work, useCache: true }),
        ),
      );
      await writeOutput(output, { parts: [frozenText(frozen)] });
      return frozen;
    },
  };
}
