import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { root } from './run.mjs';

const runtime = ['node_modules/onnxruntime-node', 'node_modules/onnxruntime-common'];
const mit = readFileSync(path.join(root, 'LICENSE'), 'utf8').replace(/^[^]*?(?=Permission is)/, '');

/** The licences of every package that has code in the bundles. `metafiles` are esbuild's. */
export function noticesFor(metafiles) {
  const inputs = metafiles.flatMap(({ outputs }) =>
    Object.values(outputs).flatMap((output) => Object.keys(output.inputs)),
  );
  const folders = new Set([
    ...runtime,
    ...inputs.flatMap(
      (file) => /^(.*\/)?node_modules\/(@[^/]+\/)?[^/]+/.exec(file.replace(/^\(disabled\):/, ''))?.[0] ?? [],
    ),
  ]);
  const notices = [...folders].sort().map((folder) => {
    const read = (name) => readFileSync(path.join(root, folder, name), 'utf8').trim();
    const { name, version, license, author } = JSON.parse(read('package.json'));
    const texts = readdirSync(path.join(root, folder))
      .filter((file) => /^(licen[cs]e|notice|copying|thirdparty)/i.test(file))
      .map(read);
    const holder = runtime.includes(folder)
      ? 'Microsoft Corporation'
      : (author?.name ?? author ?? `the authors of ${name}`);
    return [
      `${name} ${version} (${license})`,
      ...(texts.length ? texts : [`Copyright (c) ${holder}`, ...(license === 'MIT' ? [mit] : [])]),
    ].join('\n\n');
  });
  const opening = `Assay includes the software below.

ONNX Runtime's native libraries include further components, and on Windows come with the DirectX Shader
Compiler. ONNX Runtime lists its components and their licences in ThirdPartyNotices.txt, at
https://github.com/microsoft/onnxruntime.

node-llama-cpp's native builds include llama.cpp, Copyright (c) 2023-2026 The ggml authors, under the MIT licence.`;
  return `${[opening, ...notices].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
