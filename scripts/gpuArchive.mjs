// Makes assay-gpu.tar.xz, which measures the engine on a Linux x64 machine that has a GPU, PyTorch and no network.
import './build.mjs';
import { cpSync, existsSync, mkdtempSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { nodeBundle } from './bundle.mjs';
import { root, run } from './run.mjs';
import { copyRuntime } from './runtime.mjs';

const mostBytes = 60 * 2 ** 20;
// Containers often have NVIDIA's Vulkan driver, and neither the loader that finds it nor the libraries that it links to.
const libraries = ['libvulkan.so.1', 'libEGL.so.1', 'libGLdispatch.so.0'].map(
  (name) => `/usr/lib/x86_64-linux-gnu/${name}`,
);
if (!libraries.every(existsSync))
  throw new Error(
    "Make the archive on Linux x64, with Debian's libvulkan1 and libegl1. It takes them and Node from this machine.",
  );

const starter = `#!/bin/sh
here=$(cd "$(dirname "$0")" && pwd)
export LD_LIBRARY_PATH="\${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$here/lib"
nvidia=/usr/local/nvidia/share
if [ -z "$VK_ICD_FILENAMES$VK_DRIVER_FILES" ] && [ -f $nvidia/vulkan/icd.d/nvidia_icd.json ]; then
  export VK_DRIVER_FILES=$nvidia/vulkan/icd.d/nvidia_icd.json
  export __EGL_VENDOR_LIBRARY_FILENAMES=$nvidia/glvnd/egl_vendor.d/10_nvidia.json
fi
exec "$here/node" "$here/realGpu.js" "$@"
`;

const stage = mkdtempSync(path.join(tmpdir(), 'assay-archive-'));
const folder = path.join(stage, 'assay-gpu');
const archive = path.join(root, 'assay-gpu.tar.xz');
try {
  const esbuild = await import('esbuild');
  await esbuild.build({
    ...nodeBundle,
    entryPoints: ['bench/realGpu.ts'],
    external: [...nodeBundle.external, 'node-llama-cpp'],
    outdir: folder,
  });
  for (const file of ['dist/engine.js', 'dist/ThirdPartyNotices.txt', 'bench/peers/with_torch.py'])
    cpSync(path.join(root, file), path.join(folder, path.basename(file)));
  for (const file of libraries) cpSync(realpathSync(file), path.join(folder, 'lib', path.basename(file)));
  cpSync(process.execPath, path.join(folder, 'node'));
  copyRuntime(folder, ['linux-x64']);
  writeFileSync(path.join(folder, 'run'), starter, { mode: 0o755 });
  run('tar', ['-cJf', archive, '-C', stage, 'assay-gpu'], { XZ_OPT: '-3 -T0' });
} finally {
  rmSync(stage, { recursive: true });
}
const { size } = statSync(archive);
console.log(
  `${path.basename(archive)}: ${(size / 2 ** 20).toFixed(1)} MiB. On the other machine: tar -xf ${path.basename(archive)} && assay-gpu/run`,
);
if (size > mostBytes) throw new Error('The archive must be under 60 MiB.');
