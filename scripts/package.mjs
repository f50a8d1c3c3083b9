// Makes a VSIX for this machine's platform, or for the one named, as in "npm run package -- win32-x64".
import './build.mjs';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { root } from './run.mjs';

const { createVSIX, listFiles, PackageManager } = await import('@vscode/vsce');
const { name, version } = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));
const target = process.argv[2] ?? `${process.platform}-${process.arch}`;
const native = `onnxruntime-node/bin/napi-v6/${target.replace('-', '/')}`;
if (!existsSync(path.join(root, 'node_modules', native)))
  throw new Error(`ONNX Runtime has no build for ${target}.`);
const runtime = [
  native,
  'onnxruntime-node/package.json',
  'onnxruntime-node/dist',
  'onnxruntime-common/package.json',
  'onnxruntime-common/dist/cjs',
];

// Put together in another folder, so that one platform's runtime never shadows the one in node_modules.
const stage = mkdtempSync(path.join(tmpdir(), 'assay-package-'));
try {
  const own = await listFiles({ cwd: root, packageManager: PackageManager.None });
  for (const file of [...own, '.vscodeignore']) cpSync(path.join(root, file), path.join(stage, file));
  for (const part of runtime) {
    cpSync(path.join(root, 'node_modules', part), path.join(stage, 'dist', 'node_modules', part), {
      recursive: true,
      filter: (file) => !/\.(map|ts)$|providers_(cuda|tensorrt)/.test(file),
    });
  }
  await createVSIX({
    cwd: stage,
    target,
    packagePath: path.join(root, `${name}-${target}-${version}.vsix`),
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
} finally {
  rmSync(stage, { recursive: true });
}
