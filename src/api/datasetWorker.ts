import { serialize } from 'node:v8';
import { inGroups } from '../core/counting';
import { diagnosticsIn } from '../core/diagnostics';
import { TableCache } from '../node/datasets/tableCache';
import { diskFiles } from '../node/files';
import { answerCalls } from '../node/threads/answerCalls';
import { datasetJobs } from './datasetJobs';
import { plansIn, type DatasetWorker } from './datasetThread';

const rowsInPart = 5000;
const tables = new TableCache();

answerCalls({
  async run({ name, request, files }) {
    try {
      const result = await datasetJobs[name](
        request as never,
        diskFiles(process.cwd(), { ...files, tables }),
      );
      const rowParts = plansIn(result).map((plan) => {
        const { rows } = plan;
        plan.rows = [];
        return inGroups(rows, rowsInPart).map((part) => serialize(part));
      });
      return { result, rowParts };
    } catch (thrown) {
      return { diagnostics: diagnosticsIn(thrown) };
    }
  },
} satisfies DatasetWorker);
