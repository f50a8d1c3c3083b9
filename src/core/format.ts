export const noValue = '–';

export function count(amount: number, noun?: string): string {
  // The first use of toLocaleString takes 25 ms.
  const digits = String(amount).replace(/(?<=\d)(?=(\d{3})+$)/g, ',');
  return noun === undefined ? digits : `${digits} ${noun}${amount === 1 ? '' : 's'}`;
}

/** A share in percentage points. Rounding never turns "nearly all" into 100, or "a few" into 0. */
export function points(share: number, digits = 1): string {
  const step = 10 ** -digits;
  const rounded = (100 * share).toFixed(digits);
  if (share < 1 && Number(rounded) === 100) return `>${(100 - step).toFixed(digits)}`;
  if (share > 0 && Number(rounded) === 0) return `<${step.toFixed(digits)}`;
  return rounded;
}

export function percent(share: number | null, digits = 1): string {
  return share === null ? noValue : `${points(share, digits)}%`;
}

export function interval([low, high]: readonly [number, number], digits = 1): string {
  return `${points(low, digits)}–${points(high, digits)}`;
}

export function ratio(value: number | null): string {
  return value === null ? noValue : value.toFixed(3);
}

export function shortRatio(value: number | null): string {
  return value === null ? noValue : value.toFixed(2);
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function bytes(amount: number): string {
  if (amount < 1e6 - 1e3) return `${Math.ceil(amount / 1e3)} kB`;
  return amount >= 1e9 ? `${(amount / 1e9).toFixed(1)} GB` : `${Math.ceil(amount / 1e6)} MB`;
}

export function baseName(file: string): string {
  return file.split(/[\\/]/).at(-1)!;
}

export function dateAndTime(iso: string): string {
  return new Date(iso).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}
