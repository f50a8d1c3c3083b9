// Makes a VSIX for every platform, or for those named, as in "npm run package -- win32-x64".
import './build.mjs';
import { cpSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { root } from './run.mjs';
import { copyRuntime, targets } from './runtime.mjs';

const mostLinuxBytes = 25e6;

const { createVSIX, listFiles, PackageManager } = await import('@vscode/vsce');
const manifest = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));
const { name, version, repository } = manifest;
const own = await listFiles({ cwd: root, packageManager: PackageManager.None });

for (const target of process.argv.length > 2 ? process.argv.slice(2) : targets) {
  if (!targets.includes(target))
    throw new Error(`ONNX Runtime has no build for ${target}. It has ${targets.join(', ')}.`);
  const packagePath = path.join(root, `${name}-${target}-${version}.vsix`);
  // Put together in another folder, so that one platform's runtime never shadows the one in node_modules.
  const stage = mkdtempSync(path.join(tmpdir(), 'assay-package-'));
  try {
    for (const file of [...own, '.vscodeignore']) cpSync(path.join(root, file), path.join(stage, file));
    // These are about the command line's package.
    writeFileSync(
      path.join(stage, 'package.json'),
      JSON.stringify({ ...manifest, files: undefined, bin: undefined }, null, 2),
    );
    copyRuntime(path.join(stage, 'dist'), [target]);
    // The Marketplace shows the README's pictures and links only through the repository's address.
    await createVSIX({
      cwd: stage,
      target,
      packagePath,
      dependencies: false,
      allowMissingRepository: true,
      rewriteRelativeLinks: repository !== undefined,
    });
  } finally {
    rmSync(stage, { recursive: true });
  }
  const { size } = statSync(packagePath);
  console.log(`${path.basename(packagePath)}: ${(size / 1e6).toFixed(1)} MB`);
  if (target.startsWith('linux') && size > mostLinuxBytes)
    throw new Error('A Linux package must be under 25 MB.');
}
