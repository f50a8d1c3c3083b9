export const frozenEnding = '.assay.json';

export const isFrozenFile = (file: string): boolean => file.toLowerCase().endsWith(frozenEnding);
