/** 53 bits that stand for a cell, for telling rows apart. Runs store it, so it can never change. SHA-256 of every cell is too slow. */
export function cellHash(cell: string): number {
  const text = cell.trim();
  let [high, low] = [0x811c9dc5, 0x9e3779b9];
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    high = Math.imul(high ^ unit, 0x01000193);
    low = Math.imul((low ^ (low >>> 15)) + unit, 0x85ebca6b);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
