/** ISO 8601, without a time of midnight. */
export function dateText(date: Date): string {
  return Number.isNaN(date.getTime()) ? '' : date.toISOString().replace(/(T00:00:00)?\.000Z$|Z$/, '');
}
