import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { scratchFolder } from './scratch';

const swiftShader = process.env.ASSAY_TEST_SWIFTSHADER ?? '/usr/lib/chromium/libvk_swiftshader.so';

/** Whether GPU tests can run. In CI they must, so their absence is an error there. */
export function hasSoftwareGpu(): boolean {
  const loader = () =>
    execFileSync('/sbin/ldconfig', ['-p'], { encoding: 'utf8' }).includes('libvulkan.so.1');
  if (existsSync(swiftShader) && loader()) return true;
  const message = "The GPU tests need Debian's chromium, libvulkan1 and gcc.";
  if (process.env.ASSAY_TEST_REQUIRE_GPU) throw new Error(message);
  console.warn(`Skipped: ${message}`);
  return false;
}

/** A WebGPU adapter that runs on the CPU. It can turn faulty under the same name, as after a driver update. */
export function softwareGpu() {
  const folder = scratchFolder();
  const manifest = path.join(folder, 'driver.json');
  const install = (library: string) => {
    writeFileSync(
      manifest,
      JSON.stringify({ file_format_version: '1.0.0', ICD: { api_version: '1.3.0', library_path: library } }),
    );
  };
  install(swiftShader);
  return {
    env: {
      VK_ICD_FILENAMES: manifest,
      SOUND_DRIVER: swiftShader,
      XDG_RUNTIME_DIR: folder,
      ASSAY_CACHE: scratchFolder(),
    },
    turnFaulty() {
      const library = path.join(folder, 'faulty.so');
      execFileSync('cc', [
        '-shared',
        '-fPIC',
        '-o',
        library,
        path.join(__dirname, 'wrongExponent.c'),
        '-ldl',
      ]);
      install(library);
    },
  };
}
