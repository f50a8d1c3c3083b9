// Importing or running this installs the locked packages, unless they are installed already.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { root, run } from './run.mjs';

const stampFile = path.join(root, 'node_modules', '.assay-lock');
const stamp = createHash('sha256')
  .update(readFileSync(path.join(root, 'package-lock.json')))
  .digest('hex');

if (!existsSync(stampFile) || readFileSync(stampFile, 'utf8') !== stamp) {
  // No package needs its install script, and ONNX Runtime's would download CUDA libraries.
  // The last flags undo what an npm command that is running this script passes down.
  run('npm', [
    'ci',
    '--ignore-scripts',
    '--include=dev',
    '--global=false',
    '--location=project',
    '--dry-run=false',
  ]);
  writeFileSync(stampFile, stamp);
}
