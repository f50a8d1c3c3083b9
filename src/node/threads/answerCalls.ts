import { parentPort } from 'node:worker_threads';
import { createBirpc } from 'birpc';

/** The worker's end of a `Thread`. An error that crosses keeps its message and stack, but not its class or fields. */
export function answerCalls(functions: object): void {
  createBirpc(
    { ...functions, hasStarted: () => true },
    {
      post: (message) => parentPort!.postMessage(message),
      on: (listener) => void parentPort!.on('message', listener),
    },
  );
}
