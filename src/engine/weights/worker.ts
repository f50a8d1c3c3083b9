import { parentPort, workerData } from 'node:worker_threads';
import { convert, type Conversion } from './conversion';

parentPort?.on('message', (conversion: Conversion) => {
  convert(conversion, workerData as string);
  parentPort?.postMessage('done');
});
