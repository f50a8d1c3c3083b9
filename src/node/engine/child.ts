import type { FromEngine, Request, ToEngine } from './protocol';

// The entry point of the engine's process.

let isCancelled = false;

/** Resolves once the message has left, since the next call of the graph blocks this thread. */
function send(message: FromEngine): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, undefined, undefined, resolve));
}

async function handle(request: Request): Promise<FromEngine> {
  // Imported here, so that a system on which ONNX Runtime does not load gets a message.
  const { perform, computedTokens } = await import('./operations').catch((error: unknown) => {
    throw new Error(
      `ONNX Runtime does not load here (${String(error).split('\n')[0]!}). It needs Linux with glibc, macOS 14 or later on Apple silicon, or Windows with the Visual C++ runtime`,
    );
  });
  for await (const update of perform(request)) {
    await send({ kind: 'update', update });
    await new Promise(setImmediate);
    if (isCancelled) break;
  }
  return {
    kind: 'done',
    usage: { peakMemory: process.resourceUsage().maxRSS * 1024, computedTokens: computedTokens() },
  };
}

process.on('message', (message: ToEngine) => {
  isCancelled = message.kind === 'cancel';
  if (message.kind === 'cancel') return;
  handle(message).then(send, (error: unknown) => {
    const { name, message: text, code } = error as NodeJS.ErrnoException;
    return send({ kind: 'error', name, message: text, code });
  });
});

// Ctrl+C and a service manager's stop reach the whole process group, and the parent decides what they mean.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
// An orderly exit can hang or abort inside ONNX Runtime's threads, and there is nothing to save.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
