import { Branches } from './branches';
import type { Decoder, Trunk } from './decoder';
import { Pack } from './pack';
import { branchOf, type TokenNode } from './tokenTree';

/**
 * Work on one prompt. It yields continuations of the prompt, and is resumed with the log-probabilities of the token
 * after each, until it returns its result.
 */
export type Steps<Result> = Generator<number[][], Result, Float32Array[]>;

export interface Task<Result> {
  prompt: number[];
  steps: Steps<Result>;
  /** About how many tokens it will add to the prompt, over all continuations. */
  growth: number;
  /** The only tokens whose log-probabilities its steps look at, if they are known. The others may then be left as zero. */
  wanted?: readonly number[];
  /** Asks for the hidden states of the prompt's tokens, `from` this position on. They come once the prompt is computed. */
  states?: { from: number; receive(tokens: Float32Array[][]): void };
}

interface Job<Result> {
  task: Task<Result>;
  /** Every sequence that it has held, the bare prompt first. */
  leaves: TokenNode[];
  wanted: TokenNode[];
  received: Map<TokenNode, Float32Array>;
}

// How far ahead to look for prompts that begin alike.
const lookaheadTokens = 50_000;

/**
 * Runs tasks together, starting them in order. Each pack takes what running tasks ask for, and fills up with new
 * prompts. Yields after every pack, with the results that it completed.
 */
export async function* runTasks<Result>(
  decoder: Decoder,
  trunk: Trunk,
  tasks: Iterator<Task<Result>>,
): AsyncGenerator<Result[]> {
  const branches = new Branches(decoder, trunk);
  const waiting: Job<Result>[] = [];
  const running = new Set<Job<Result>>();
  const sizeOf = ({ leaves: [leaf], task }: Job<Result>) => leaf!.position + 1 - leaf!.trunk + task.growth;
  let waitingTokens = 0;
  let runningTokens = 0;
  let results: Result[] = [];

  const lookAhead = () => {
    while (waitingTokens < lookaheadTokens) {
      const next = tasks.next();
      if (next.done) return;
      const job = {
        task: next.value,
        leaves: [branches.hold(next.value.prompt, next.value.states?.from)],
        wanted: [],
        received: new Map(),
      };
      waiting.push(job);
      waitingTokens += sizeOf(job);
    }
  };

  const advance = (job: Job<Result>) => {
    const { states } = job.task;
    if (states && job.received.has(job.leaves[0]!))
      states.receive(
        branchOf(job.leaves[0]!).flatMap((node) => (node.position >= states.from ? [node.states!] : [])),
      );
    const step = job.task.steps.next(job.wanted.map((leaf) => job.received.get(leaf)!));
    job.received.clear();
    job.wanted = step.done
      ? []
      : step.value.map((tokens) => branches.hold([...job.task.prompt, ...tokens], states?.from));
    for (const leaf of job.wanted) branches.use(leaf);
    job.leaves.push(...job.wanted);
    if (!step.done) return;
    results.push(step.value);
    running.delete(job);
    runningTokens -= sizeOf(job);
    for (const leaf of job.leaves) branches.release(leaf);
  };

  const hasRoomFor = (job: Job<Result>) =>
    running.size === 0 || runningTokens + sizeOf(job) <= decoder.device.mostRunningTokens;

  for (;;) {
    lookAhead();
    if (waiting.length + running.size === 0) return;
    const pack = new Pack(decoder.device.packSize(trunk.tokens.length));
    const addWanted = (job: Job<Result>) => {
      for (const leaf of job.wanted) if (!job.received.has(leaf)) pack.add(leaf);
    };
    running.forEach(addWanted);
    while (!pack.isFull && waiting[0] && hasRoomFor(waiting[0])) {
      const job = waiting.shift()!;
      waitingTokens -= sizeOf(job);
      runningTokens += sizeOf(job);
      running.add(job);
      branches.use(job.leaves[0]!);
      advance(job);
      addWanted(job);
    }

    const distributions = pack.nodes.length
      ? await branches.compute(pack, askedBy([...running].map(({ task }) => task)))
      : [];
    const read = new Map(pack.reads.map((leaf, i) => [leaf, distributions[i]!]));
    for (const job of running) {
      for (const leaf of job.wanted) if (read.has(leaf)) job.received.set(leaf, read.get(leaf)!);
      if (job.wanted.every((leaf) => job.received.has(leaf))) advance(job);
    }
    yield results;
    results = [];
  }
}

function askedBy(tasks: Task<unknown>[]) {
  return {
    keepsStates: tasks.some(({ states }) => states),
    wanted: tasks.every(({ wanted }) => wanted)
      ? [...new Set(tasks.flatMap(({ wanted }) => wanted!))]
      : undefined,
  };
}
