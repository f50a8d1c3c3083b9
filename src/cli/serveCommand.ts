import { once } from 'node:events';
import { isIPv6, type AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import { getRequestListener } from '@hono/node-server';
import { loadClassifier } from '../api/load';
import { inputError, messageOf } from '../core/diagnostics';
import { describeMeasured } from '../core/labelling/measured';
import { quote } from '../core/names';
import { isLoopback } from '../core/settings/origins';
import { gracefulServer } from './gracefulServer';
import { exampleBody, httpApp } from './httpApp';
import { frozenFile, wholeNumberFlag } from './promptInput';
import { exitStatus, print, warn } from './terminal';
import { TerminalHost } from './terminalHost';

interface ServeFlags {
  port: string;
  host: string;
  allowHost?: string[];
  allowRemote?: string[];
}

const signals = ['SIGINT', 'SIGTERM'];
const leastKeyLength = 16;

export async function serveCommand(given: string, flags: ServeFlags): Promise<number> {
  const [file, port] = [frozenFile(given), wholeNumberFlag('--port', flags.port, 0)];
  const name = isIPv6(flags.host) ? `[${flags.host}]` : flags.host;
  if (!URL.canParse(`http://${name}:${port}`))
    throw inputError(
      undefined,
      `${quote(`${name}:${port}`)} is not a valid address. Correct --host or --port. The highest port is 65535.`,
    );
  const [key, isPublic] = [process.env.ASSAY_SERVE_KEY || undefined, !isLoopback(`http://${name}`)];
  if (isPublic && (key?.length ?? 0) < leastKeyLength)
    throw inputError(
      undefined,
      `With --host ${flags.host}, other machines can call the classifier, so it needs a key. Set ASSAY_SERVE_KEY to a secret of ${leastKeyLength} characters or more.`,
    );

  const host = new TerminalHost(file, { allowRemote: flags.allowRemote });
  const classifier = await host.withProgress({ keepsEngine: true }, (work) =>
    loadClassifier(file, host, work),
  );
  const hosts = [name, ...(isPublic ? [hostname()] : []), ...(flags.allowHost ?? [])].map((one) =>
    one.toLowerCase(),
  );
  // Assay's own requests to a model's server rely on Node's classes, which the adapter would replace.
  const listener = getRequestListener(httpApp(classifier, { key, isPublic, hosts }, warn).fetch, {
    overrideGlobalObjects: false,
  });
  const { server, stop: finish } = gracefulServer((request, response) => void listener(request, response));
  try {
    await once(server.listen(port, flags.host), 'listening').catch((error: unknown) => {
      throw inputError(
        undefined,
        `Assay cannot listen on ${name}:${port} (${messageOf(error)}). Choose another with --port or --host.`,
      );
    });
    const stop = () => {
      if (!server.listening) process.exit(exitStatus.unfinished);
      warn('Finishing the open requests.');
      finish();
    };
    for (const signal of signals) process.on(signal, stop);
    print(`http://${name}:${(server.address() as AddressInfo).port}`);
    const { about } = classifier;
    warn(`${about.name}, with ${about.model}. ${describeMeasured(about.measured)}`);
    warn(`POST /classify takes ${exampleBody(about.inputs)}. Ctrl+C stops it.`);
    await once(server, 'close');
  } finally {
    await classifier.close();
  }
  return exitStatus.done;
}
