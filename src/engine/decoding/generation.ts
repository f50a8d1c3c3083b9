import { createHash } from 'node:crypto';
import type { Steps } from './scheduler';

export interface Decoding {
  maxTokens: number;
  /** 0 always takes the likeliest token. */
  temperature: number;
  seed: number;
  /** The numbers of the samples to draw. A sample is the same whichever others are drawn with it. */
  samples: number[];
}

export interface Generated {
  /** Without the token that ended them. */
  tokens: number[];
  isCutOff: boolean;
}

/** Draws all samples of one prompt together. They share the prompt, and each other's tokens for as long as they agree. */
export function* generate(
  prompt: number[],
  decoding: Decoding,
  endTokens: ReadonlySet<number>,
  onStep?: (sofar: Generated[]) => void,
): Steps<Generated[]> {
  const { maxTokens, temperature, seed } = decoding;
  const randomAt = randomFor(prompt, seed);
  const samples = decoding.samples.map((number) => ({ number, tokens: [] as number[], isCutOff: true }));
  for (let step = 0; step < maxTokens; step++) {
    const going = samples.filter(({ isCutOff }) => isCutOff);
    if (going.length === 0) break;
    const distributions = yield going.map(({ tokens }) => tokens);
    going.forEach((sample, i) => {
      const token = pickToken(distributions[i]!, temperature, randomAt(sample.number, step));
      if (endTokens.has(token)) sample.isCutOff = false;
      else sample.tokens.push(token);
    });
    onStep?.(samples);
  }
  return samples.map(({ tokens, isCutOff }) => ({ tokens, isCutOff }));
}

/** Gives a number from 0 to 1 for each step of each sample. */
export function randomFor(prompt: number[], seed: number): (sample: number, step: number) => number {
  const promptHash = createHash('sha256').update(prompt.join()).digest('hex');
  return (sample, step) =>
    createHash('sha256').update(`${seed} ${sample} ${step} ${promptHash}`).digest().readUIntBE(0, 6) /
    2 ** 48;
}

/** `random` is from 0 to 1. */
export function pickToken(logProbabilities: Float32Array, temperature: number, random: number): number {
  const { length } = logProbabilities;
  let best = 0;
  for (let i = 1; i < length; i++) if (logProbabilities[i]! > logProbabilities[best]!) best = i;
  if (temperature === 0) return best;

  const cumulative = new Float64Array(length);
  let total = 0;
  for (let i = 0; i < length; i++) {
    cumulative[i] = total += Math.exp((logProbabilities[i]! - logProbabilities[best]!) / temperature);
  }
  return cumulative.findIndex((sum) => sum > random * total);
}
