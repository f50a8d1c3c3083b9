import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { root, run } from './run.mjs';

/** The platforms that ONNX Runtime has builds for, each with llama.cpp's builds. */
const llamaCppBuilds = {
  'linux-x64': ['linux-x64', 'linux-x64-vulkan'],
  'linux-arm64': ['linux-arm64'],
  'win32-x64': ['win-x64', 'win-x64-vulkan'],
  'win32-arm64': ['win-arm64'],
  'darwin-arm64': ['mac-arm64-metal'],
};

export const targets = Object.keys(llamaCppBuilds);

/** Puts ONNX Runtime where the engine's bundle in `dist` finds it, with these platforms' native files. */
export function copyRuntime(dist, platforms) {
  const parts = [
    ...platforms.map((target) => `onnxruntime-node/bin/napi-v6/${target.replace('-', '/')}`),
    'onnxruntime-node/package.json',
    'onnxruntime-node/dist',
    'onnxruntime-common/package.json',
    'onnxruntime-common/dist/cjs',
  ];
  for (const part of parts) {
    cpSync(path.join(root, 'node_modules', part), path.join(dist, 'node_modules', part), {
      recursive: true,
      // The Mac's library comes twice, and the binding loads the one with the short name. Assay uses no DirectML.
      filter: (file) =>
        !/\.(map|ts)$|DirectML\.dll$|providers_(cuda|tensorrt|shared)|\.\d+\.\d+\.\d+\.dylib$/.test(file),
    });
  }
}

/** Puts a platform's builds of llama.cpp there too. npm installs only this machine's, so they are fetched as the lock names them. */
export function copyLlamaCpp(dist, target) {
  const { packages } = JSON.parse(readFileSync(path.join(root, 'package-lock.json'), 'utf8'));
  for (const build of llamaCppBuilds[target]) {
    const name = `@node-llama-cpp/${build}`;
    const { version, integrity } = packages[`node_modules/${name}`];
    const folder = path.join(dist, 'node_modules', name);
    const archive = path.join(folder, `node-llama-cpp-${build}-${version}.tgz`);
    mkdirSync(folder, { recursive: true });
    run('npm', [
      'pack',
      `${name}@${version}`,
      '--pack-destination',
      folder,
      '--prefer-offline',
      '--loglevel=error',
    ]);
    if (integrity !== `sha512-${createHash('sha512').update(readFileSync(archive)).digest('base64')}`)
      throw new Error(`${name} is not the package that package-lock.json names.`);
    run('tar', ['-xzf', archive, '-C', folder, '--strip-components=1', '--exclude=*.lib', '--exclude=*.exp']);
    rmSync(archive);
  }
}
