import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { timed, type Options } from './workbench';

export interface Completion {
  tokens_predicted: number;
  completion_probabilities?: { top_logprobs: { id: number; logprob: number }[] }[];
}

export interface PeerSetup {
  size: string;
  slots: number;
  longestPrompt: number;
  flashAttention: 'on' | 'off';
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

type Ask = (prompts: number[][], request: object) => Promise<{ completions: Completion[]; seconds: number }>;

/** Starts llama.cpp's server at Q8_0, with its prompt cache on. `work` gets its address. */
export async function withServer<T>(
  peer: NonNullable<Options['peer']>,
  { size, slots, flashAttention, longestPrompt }: PeerSetup,
  work: (url: string) => Promise<T>,
): Promise<T> {
  const port = await freePort();
  const context = slots * (longestPrompt + 128);
  const flags = {
    '--model': path.join(peer.ggufFolder, `SmolLM2-${size}-Instruct-Q8_0.gguf`),
    '--host': '127.0.0.1',
    '--port': port,
    '--threads': availableParallelism(),
    '--parallel': slots,
    '--ctx-size': context,
    '--flash-attn': flashAttention,
    '--device': 'none',
    // This is a second cache, of whole earlier prompts. It only costs time here.
    '--cache-ram': 0,
  };
  const server = spawn(peer.server, Object.entries(flags).flat().map(String), { stdio: 'ignore' });
  const url = `http://127.0.0.1:${port}`;
  try {
    while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
      if (server.exitCode !== null) throw new Error(`${peer.server} ended. Is ${flags['--model']} there?`);
      await setTimeout(200);
    }
    return await work(url);
  } finally {
    if (server.kill('SIGKILL')) await once(server, 'exit');
  }
}

/** `ask` times the server on prompts that are token ids already. */
export function withPeer<T>(
  peer: NonNullable<Options['peer']>,
  setup: PeerSetup,
  work: (ask: Ask) => Promise<T>,
): Promise<T> {
  return withServer(peer, setup, (url) =>
    work(async (prompts, request) => {
      const completions: Completion[] = [];
      const queue = prompts.entries();
      const drain = async () => {
        for (const [i, prompt] of queue) {
          const body = JSON.stringify({ prompt, temperature: 0, cache_prompt: true, ...request });
          const response = await fetch(`${url}/completion`, { method: 'POST', body });
          if (!response.ok) throw new Error(await response.text());
          completions[i] = (await response.json()) as Completion;
        }
      };
      const { seconds } = await timed(() => Promise.all(Array.from({ length: setup.slots }, drain)));
      return { completions, seconds };
    }),
  );
}
