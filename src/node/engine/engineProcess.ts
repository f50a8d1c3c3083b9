import { fork, type ChildProcess } from 'node:child_process';
import { EventEmitter, on } from 'node:events';
import type { Socket } from 'node:net';
import { RunError } from '../../core/diagnostics';
import { CheckpointError } from '../../engine/checkpointError';
import type { FromEngine, ModelOperation, Operation, Operations, ToEngine, Usage } from './protocol';

interface EngineOptions {
  /** The bundle of `child.ts`. */
  script: string;
  /** A Node executable to use in place of the one that runs this process. */
  nodePath?: () => string | undefined;
  /** A cancelled engine stays warm if it reaches the end of its pack within this time, and is killed otherwise. */
  graceMilliseconds?: number;
}

interface Child {
  process: ChildProcess;
  /** Emits `reply`, also for the process's end. */
  replies: EventEmitter;
  loaded?: string;
}

/** The engine, in a child process: inference blocks its thread, and can abort its process. */
export class EngineProcess {
  usage: Usage = { peakMemory: 0, computedTokens: 0 };
  private child: Child | undefined;
  /** Settles when the child is done with the last request, cancelled or not. */
  private idle: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: EngineOptions) {}

  get pid(): number | undefined {
    return this.child?.process.pid;
  }

  /** An engine with a process of its own, which starts when it is first used. */
  another(): EngineProcess {
    return new EngineProcess(this.options);
  }

  /** Does work that needs no model in a process of its own, which gives its memory back. Returns its last update. */
  async alone<Name extends Exclude<Operation, ModelOperation | 'load'>>(
    kind: Name,
    request: Operations[Name]['request'],
    signal: AbortSignal,
    onUpdate?: (update: Operations[Name]['update']) => void,
  ): Promise<Operations[Name]['update'] | undefined> {
    // A build needs the memory that a loaded model holds.
    if (kind === 'build') this.stop();
    const other = this.another();
    try {
      return await other.perform(kind, request, signal, onUpdate);
    } finally {
      other.stop();
      this.usage = other.usage;
    }
  }

  /** The same in this process, which stays. */
  async perform<Name extends Exclude<Operation, ModelOperation | 'load'>>(
    kind: Name,
    request: Operations[Name]['request'],
    signal: AbortSignal,
    onUpdate?: (update: Operations[Name]['update']) => void,
  ): Promise<Operations[Name]['update'] | undefined> {
    await this.idle;
    let last: Operations[Name]['update'] | undefined;
    for await (last of this.call(kind, request, signal)) onUpdate?.(last);
    return last;
  }

  /** Says whether it had to be loaded. */
  async load(
    request: Operations['load']['request'],
    signal: AbortSignal,
    onStart?: () => void,
  ): Promise<boolean> {
    await this.idle;
    const key = JSON.stringify(request);
    if (this.child?.loaded === key) return false;
    onStart?.();
    this.stop();
    await this.call('load', request, signal).next();
    if (this.child) this.child.loaded = key;
    return true;
  }

  /** Asks the loaded model. */
  async *ask<Name extends ModelOperation>(
    kind: Name,
    request: Operations[Name]['request'],
    signal: AbortSignal,
  ) {
    await this.idle;
    signal.throwIfAborted();
    if (!this.child?.loaded) throw stopped('between two batches of rows');
    yield* this.call(kind, request, signal);
  }

  stop(): void {
    this.child?.process.kill('SIGKILL');
    this.child = undefined;
  }

  private async *call<Name extends Operation>(
    kind: Name,
    request: Operations[Name]['request'],
    signal: AbortSignal,
  ): AsyncGenerator<Operations[Name]['update']> {
    signal.throwIfAborted();
    const child = (this.child ??= this.start());
    const replies = on(child.replies, 'reply', { signal }) as AsyncIterable<[FromEngine]>;
    const progress = { isOver: false };
    this.idle = new Promise<void>((resolve) => {
      child.replies.on('reply', function untilOver(reply: FromEngine) {
        if (reply.kind === 'update') return;
        progress.isOver = true;
        keepProgramAlive(child, false);
        child.replies.off('reply', untilOver);
        resolve();
      });
    });
    keepProgramAlive(child, true);
    send(child, { kind, request } as ToEngine);
    try {
      for await (const [reply] of replies) {
        if (reply.kind === 'error') throw errorOf(reply);
        if (reply.kind === 'done') return void (this.usage = reply.usage);
        yield reply.update as Operations[Name]['update'];
      }
    } finally {
      if (!progress.isOver) this.cancel(child);
    }
  }

  private cancel(child: Child): void {
    send(child, { kind: 'cancel' });
    const timer = setTimeout(() => child.process.kill('SIGKILL'), this.options.graceMilliseconds ?? 500);
    void this.idle.then(() => {
      clearTimeout(timer);
    });
  }

  private start(): Child {
    const child: Child = {
      process: fork(this.options.script, {
        execPath: this.options.nodePath?.(),
        execArgv: [],
        env: { ...process.env, ELECTRON_RUN_AS_NODE: '1', ORT_DISABLE_TELEMETRY: '1' },
        stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      }),
      replies: new EventEmitter(),
    };
    let lastWords = '';
    child.process.stderr?.on(
      'data',
      (chunk: Buffer) => (lastWords = (lastWords + chunk.toString()).slice(-400)),
    );
    const ended = (how: string) => {
      if (this.child === child) this.child = undefined;
      const { name, message } = stopped(lastWords.trim() ? `${how}: ${lastWords.trim()}` : how);
      child.replies.emit('reply', { kind: 'error', name, message } satisfies FromEngine);
    };
    child.process.on('message', (reply) => child.replies.emit('reply', reply));
    child.process.on('error', (error) => {
      ended(error.message);
    });
    // Unlike "exit", this comes after the last message.
    child.process.on('close', (code, signal) => {
      ended(signal ?? `exit status ${String(code)}`);
    });
    return child;
  }
}

/** An idle engine lets a program that has nothing else to do end, and then ends with it. */
function keepProgramAlive({ process }: Child, isBusy: boolean): void {
  for (const handle of [process, process.channel, process.stderr as Socket | null])
    handle?.[isBusy ? 'ref' : 'unref']();
}

function send({ process }: Child, message: ToEngine): void {
  // A closed channel is reported by the process's end.
  process.send(message, () => undefined);
}

function stopped(how: string): RunError {
  return new RunError(
    `The engine stopped (${how}). Finished rows are kept: try again to continue. If memory ran out, close other programs or choose a smaller model.`,
  );
}

function errorOf({ name, message, code }: Extract<FromEngine, { kind: 'error' }>): Error {
  if (name === 'CheckpointError') return new CheckpointError(message);
  return Object.assign(new RunError(name === 'RunError' ? message : `The engine failed: ${message}.`), {
    code,
  });
}
