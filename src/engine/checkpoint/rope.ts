import * as z from 'zod';
import { Config, unsupported } from './config';

/** Rotary position embedding: the angle a position turns each pair of dimensions by. */
export interface Rope {
  frequencies: number[];
  /** Multiplies cosines and sines. */
  amplitude: number;
  /** Longrope: other frequencies, at every position, for a sequence of more than `after` tokens. */
  long?: { after: number; frequencies: number[] };
}

/** Reads both spellings: 4.x's `rope_theta` with `rope_scaling`, and 5.x's `rope_parameters`. */
export function readRope(
  config: Config,
  parameters: Record<string, unknown> | null,
  defaults: { theta: number; headSize: number; aliases?: Record<string, string> },
): Rope {
  const rope = new Config(parameters ?? {});
  const share = rope.number('partial_rotary_factor', config.number('partial_rotary_factor', 1));
  const pairs = Math.floor(defaults.headSize * share) / 2;
  if (share > 1 || !Number.isInteger(pairs)) throw unsupported('partial_rotary_factor', share);
  const theta = rope.number('rope_theta', defaults.theta);
  const plain = Array.from({ length: pairs }, (_, i) => theta ** (-i / pairs));
  const named = rope.get('rope_type', z.string(), rope.get('type', z.string(), 'default'));
  const scale = scalings.get(defaults.aliases?.[named] ?? named);
  if (!scale) throw unsupported('the rope type', named);
  return scale(plain, rope, config);
}

type Scaling = (plain: number[], rope: Config, config: Config) => Rope;

const linear: Scaling = (plain, rope) => ({
  frequencies: plain.map((frequency) => frequency / rope.number('factor')),
  amplitude: 1,
});

const llama3: Scaling = (plain, rope) => {
  const [low, high] = [rope.number('low_freq_factor'), rope.number('high_freq_factor')];
  const frequencies = plain.map((frequency) => {
    const turns = (rope.count('original_max_position_embeddings') * frequency) / (2 * Math.PI);
    const kept = Math.min(1, Math.max(0, (turns - low) / (high - low)));
    return frequency * (kept + (1 - kept) / rope.number('factor'));
  });
  return { frequencies, amplitude: 1 };
};

const longrope: Scaling = (plain, rope, config) => {
  const key = 'original_max_position_embeddings';
  const after = config.count(key, rope.count(key, config.count('max_position_embeddings')));
  const factor = rope.number('factor', config.count('max_position_embeddings') / after);
  const dividedBy = (name: string) =>
    rope.get(name, z.array(z.number().positive()).length(plain.length)).map((by, i) => plain[i]! / by);
  return {
    frequencies: dividedBy('short_factor'),
    amplitude: rope.number(
      'attention_factor',
      factor > 1 ? Math.sqrt(1 + Math.log(factor) / Math.log(after)) : 1,
    ),
    long: { after, frequencies: dividedBy('long_factor') },
  };
};

const scalings = new Map<string, Scaling>([
  ['default', (frequencies) => ({ frequencies, amplitude: 1 })],
  ['linear', linear],
  ['llama3', llama3],
  ['longrope', longrope],
]);

/** Cosines and sines, a row for each token. Angles are rounded to float32, as PyTorch's are. */
export function ropeTables(rope: Rope, tokens: readonly { position: number; long?: boolean }[]) {
  const pairs = rope.frequencies.length;
  const cos = new Float32Array(tokens.length * pairs);
  const sin = new Float32Array(tokens.length * pairs);
  tokens.forEach(({ position, long }, row) => {
    const { frequencies } = long && rope.long ? rope.long : rope;
    for (let i = 0; i < pairs; i++) {
      const angle = Math.fround(position * Math.fround(frequencies[i]!));
      cos[row * pairs + i] = Math.cos(angle) * rope.amplitude;
      sin[row * pairs + i] = Math.sin(angle) * rope.amplitude;
    }
  });
  return { cos, sin, pairs };
}
