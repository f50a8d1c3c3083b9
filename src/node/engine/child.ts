import path from 'node:path';
import { buildModel } from '../../engine/build';
import type { ChatModel } from '../../engine/chatModel';
import type { FromEngine, LoadRequest, ToEngine } from './protocol';

// The entry point of the engine's process.

let model: ChatModel | undefined;
let isCancelled = false;

/** Resolves once the message has left, since the next call of the graph blocks this thread. */
function send(message: FromEngine): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, undefined, undefined, resolve));
}

async function load({ checkpoint, built }: LoadRequest): Promise<ChatModel> {
  // Imported here, so that a system without ONNX Runtime gets a message, and a build does not pay for it.
  const { loadModel } = await import('../../engine/load').catch((error: unknown) => {
    throw new Error(
      `ONNX Runtime does not load here (${String(error).split('\n')[0]!}). It needs Linux with glibc, macOS 14 or later on Apple silicon, or Windows with the Visual C++ runtime`,
    );
  });
  return loadModel(checkpoint, built);
}

async function handle(message: Exclude<ToEngine, { kind: 'cancel' }>): Promise<void> {
  if (message.kind === 'build') {
    const workerScript = path.join(__dirname, 'weights-worker.js');
    await buildModel(message.request, {
      workerScript,
      onProgress: (update) => void send({ kind: 'update', update }),
    });
  } else if (message.kind === 'load') {
    model = await load(message.request);
  } else {
    for await (const update of model!.score(message.request)) {
      await send({ kind: 'update', update });
      await new Promise(setImmediate);
      if (isCancelled) return;
    }
  }
}

process.on('message', (message: ToEngine) => {
  isCancelled = message.kind === 'cancel';
  if (message.kind === 'cancel') return;
  handle(message).then(
    () => {
      const peakMemory = process.resourceUsage().maxRSS * 1024;
      return send({
        kind: 'done',
        usage: { peakMemory, computedTokens: model?.decoder.computedTokens ?? 0 },
      });
    },
    (error: unknown) => {
      const { name, message: text, code } = error as NodeJS.ErrnoException;
      return send({ kind: 'error', name, message: text, code });
    },
  );
});

// Ctrl+C reaches the whole process group, and the parent decides what it means.
process.on('SIGINT', () => undefined);
// An orderly exit can hang or abort inside ONNX Runtime's threads, and there is nothing to save.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
