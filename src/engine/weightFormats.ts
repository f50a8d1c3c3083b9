export type Weights = 'float32' | 'int8' | 'int4';

/** How one matrix is stored: whole, with a scale for each row, or with one for each block. */
export type Format = 'float32' | 'rows8' | 'blocks4' | 'blocks8';

/** Weights that share a scale, in the formats that `MatMulNBits` reads. */
export const blockSize = 32;
