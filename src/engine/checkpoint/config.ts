import * as z from 'zod';
import { CheckpointError } from '../checkpointError';
import { jsonObject, validate } from './json';

// Names that speak of the computation. Such a key, switched on and never read, is a feature that the engine lacks.
const computational =
  /rope|rotary|attention|attn|window|softcap|expert|moe|norm|scal|bias|clip|multiplier|alibi|quant|activation|_act|position|layer|causal|sparse/;

// Names of that kind which published configs carry, and which change no result.
const harmless = [
  // They act in training only, or on what the library returns.
  /dropout|pdrop|layerdrop|^_|^output_|^initializer_|^gradient_|^transformers\.js_config$/,
  // They choose among kernels that compute the same thing.
  /^(attn|attention)_implementation$|^(use_)?flash_(attn|attention|rotary)(_2)?$|^attention_softmax_in_fp32$/,
  // Google's first BERT checkpoints describe a pooler that their code never built.
  /^pooler_(num_attention_heads|num_fc_layers)$/,
  // They are for heads that are not run, or for what other libraries do with the logits.
  /^summary_|^sbert_ce_default_activation_function$|^renormalize_logits$/,
];

/** Typed access to config.json that remembers what was read, so that nothing that matters is ignored. */
export class Config {
  private readonly read = new Set<string>();

  constructor(
    private readonly values: Record<string, unknown>,
    private readonly defaults: Record<string, unknown> = {},
  ) {}

  /** The value, or else the family's default, or else `fallback`. A null is a value, where the schema allows one. */
  get<T>(key: string, schema: z.ZodType<T>, fallback?: T): T {
    this.read.add(key);
    const given = this.values[key];
    const isGiven = given !== undefined && (given !== null || schema.safeParse(null).success);
    const value = isGiven ? given : key in this.defaults ? this.defaults[key] : fallback;
    return validate(z.object({ [key]: schema }), { [key]: value }, 'config.json')[key] as T;
  }

  count(key: string, fallback?: number): number {
    return this.get(
      key,
      z
        .int()
        .positive()
        .max(2 ** 24),
      fallback,
    );
  }

  number(key: string, fallback?: number): number {
    return this.get(key, z.number().positive(), fallback);
  }

  flag(key: string, fallback = false): boolean {
    return this.get(key, z.boolean(), fallback);
  }

  section(key: string): Record<string, unknown> | null {
    return this.get(key, jsonObject.nullable(), null);
  }

  /** One of the values that the engine computes. */
  choice<T>(key: string, choices: Record<string, T>, fallback: string): T {
    const value = this.get(key, z.string(), fallback);
    if (!Object.hasOwn(choices, value)) throw unsupported(key, value);
    return choices[value]!;
  }

  /** Marks keys that are known to have no effect in this family. */
  ignore(...keys: string[]): void {
    for (const key of keys) this.read.add(key);
  }

  /** Marks a key that has no effect as long as its value is one of these. */
  ignoreWhere(key: string, idleValues: z.ZodType): void {
    if (idleValues.safeParse(this.values[key]).success) this.ignore(key);
  }

  refuseUnread(): void {
    for (const [key, value] of Object.entries(this.values)) {
      const isOn = value !== null && value !== false;
      if (
        isOn &&
        !this.read.has(key) &&
        computational.test(key) &&
        !harmless.some((names) => names.test(key))
      ) {
        throw unsupported(key, value);
      }
    }
  }
}

export function unsupported(key: string, value: unknown): CheckpointError {
  return new CheckpointError(
    `config.json sets ${key} to ${JSON.stringify(value).slice(0, 80)}, which Assay's engine does not compute. Choose another checkpoint.`,
  );
}
