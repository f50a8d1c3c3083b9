import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';

interface TorchJob {
  python: string;
  /** The folder that has `with_torch.py`. */
  peers: string;
  scratch: string;
  checkpoint: string;
  device: string;
  ways: string[];
  prompts: number[][];
  /** The first token of each. */
  answers: number[];
}

/** The fastest of the ways, with each prompt's log-probability of each answer. */
export async function scoreWithTorch({
  python,
  peers,
  scratch,
  checkpoint,
  device,
  ways,
  prompts,
  answers,
}: TorchJob) {
  const job = path.join(scratch, 'torch-job.json');
  writeFileSync(job, JSON.stringify({ prompts, answers }));
  const words = [path.join(peers, 'with_torch.py'), checkpoint, job, device, ...ways];
  const { stdout } = await promisify(execFile)(python, words, { maxBuffer: 2 ** 28 });
  return JSON.parse(stdout.trim().split('\n').at(-1)!) as {
    way: string;
    batch: number;
    seconds: number;
    scores: number[][];
  };
}
