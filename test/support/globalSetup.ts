import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

/** Keeps every file that tests write, built models included, in one folder. */
export default function setup() {
  const folder = mkdtempSync(path.join(tmpdir(), 'assay-test-'));
  process.env.ASSAY_TEST_SCRATCH = folder;
  process.env.ASSAY_CACHE = path.join(folder, 'cache');
  process.env.ORT_DISABLE_TELEMETRY = '1';
  return () => rm(folder, { recursive: true, force: true, maxRetries: 5 });
}
