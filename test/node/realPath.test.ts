import { realpathSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { targetOf } from '../../src/node/outputs/checkOutput';
import { noteAt } from '../../src/node/outputs/writtenFiles';
import { diskPaths } from '../../src/node/paths';
import { scratchFolder } from '../support/scratch';

test('files are found on a drive for which Windows cannot give a final path', async () => {
  const folder = realpathSync(scratchFolder({ 'data.csv': 'text' }));
  const [file, link] = [path.join(folder, 'data.csv'), path.join(folder, 'link.csv')];
  symlinkSync(file, link);
  const native = vi.spyOn(realpathSync, 'native').mockImplementation(() => {
    throw Object.assign(new Error('illegal operation on a directory'), { code: 'EISDIR' });
  });
  onTestFinished(() => native.mockRestore());
  expect([diskPaths(folder).resolve('data.csv', undefined), targetOf(link), await noteAt(file)]).toEqual([
    file,
    file,
    undefined,
  ]);
  expect(native).toHaveBeenCalledTimes(3);
});
