// Preloaded into a command, this gives it 60 kB to append to files. The write that passes that is cut short, as on a full disk.
const fs = require('node:fs');
const { appendFileSync } = fs;
let room = 60_000;

fs.appendFileSync = (file, content) => {
  const bytes = Buffer.from(content);
  appendFileSync(file, bytes.subarray(0, Math.max(0, room)));
  room -= bytes.length;
  if (room < 0)
    throw Object.assign(new Error('ENOSPC: no space left on device, write'), {
      code: 'ENOSPC',
      syscall: 'write',
    });
};
