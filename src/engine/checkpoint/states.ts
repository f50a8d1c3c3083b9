import type { DecoderSpec } from './decoderSpec';

/** The layers whose input a readout sees: from five eighths of the way, to the last that every token passes through. */
export function stateLayersOf({ layers: { length } }: DecoderSpec): number[] {
  return [
    ...new Set([5, 6, 7, 8].map((eighths) => Math.min(length - 1, Math.round((length * eighths) / 8)))),
  ];
}

/** How many numbers stand for a row. See `pooled`. */
export function stateWidthOf(spec: DecoderSpec): number {
  return 2 * spec.hidden;
}
