import { cpSync } from 'node:fs';
import path from 'node:path';
import { root } from './run.mjs';

/** The platforms that ONNX Runtime has builds for. */
export const targets = ['linux-x64', 'linux-arm64', 'win32-x64', 'win32-arm64', 'darwin-arm64'];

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
      // The Mac's library comes twice, and the binding loads the one with the short name.
      filter: (file) => !/\.(map|ts)$|providers_(cuda|tensorrt|shared)|\.\d+\.\d+\.\d+\.dylib$/.test(file),
    });
  }
}
