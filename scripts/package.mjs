// Makes a VSIX for every platform, or for those named, as in "npm run package -- win32-x64".
import './build.mjs';
import { cpSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { root } from './run.mjs';
import { copyLlamaCpp, copyRuntime, targets } from './runtime.mjs';

const mostBytes = 70e6;
// For every other platform, such as Intel Macs and Alpine. It has no engine, and runs servers and baselines.
const universal = 'universal';
const known = [...targets, universal];

const { createVSIX, listFiles, PackageManager } = await import('@vscode/vsce');
const manifest = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));
const { name, version, repository } = manifest;
const own = await listFiles({ cwd: root, packageManager: PackageManager.None });

for (const target of process.argv.length > 2 ? process.argv.slice(2) : known) {
  if (!known.includes(target))
    throw new Error(`There is no package for ${target}. Choose one of ${known.join(', ')}.`);
  const packagePath = path.join(root, `${name}-${target}-${version}.vsix`);
  // Put together in another folder, so that one platform's runtime never shadows the one in node_modules.
  const stage = mkdtempSync(path.join(tmpdir(), 'assay-package-'));
  try {
    for (const file of [...own, '.vscodeignore']) cpSync(path.join(root, file), path.join(stage, file));
    // These are about the command line's package.
    writeFileSync(
      path.join(stage, 'package.json'),
      JSON.stringify(
        { ...manifest, files: undefined, bin: undefined, optionalDependencies: undefined },
        null,
        2,
      ),
    );
    if (target !== universal) {
      copyRuntime(path.join(stage, 'dist'), [target]);
      copyLlamaCpp(path.join(stage, 'dist'), target);
    }
    // The Marketplace shows the README's pictures and links only through the repository's address.
    await createVSIX({
      cwd: stage,
      target: target === universal ? undefined : target,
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
  if (size > mostBytes) throw new Error('A package must be under 70 MB.');
}
