const keys = Array.from('123456789abcdefghijklmnopqrstuvwxyz');

/** The key of each label. There are none where the keyboard has too few, and labels are then found by typing. */
export function keysFor(names: string[]): string[] {
  if (names.length > keys.length) return [];
  // Pressing 1 for the grade 0 would invite mistakes.
  if (names.every((name) => /^\d$/.test(name))) return names;
  if (!names.some((name) => /^\d$/.test(name))) return keys.slice(0, names.length);
  const free = keys.filter((key) => !/\d/.test(key));
  const mixed = names.map((name) => (/^\d$/.test(name) ? name : free.shift()));
  return mixed.every((key) => key !== undefined) ? mixed : [];
}

/** The labels that have this text, the closest first. */
export function labelsMatching(names: string[], typed: string): string[] {
  const wanted = typed.trim().toLowerCase();
  const rankOf = (name: string) => (name === wanted ? 0 : name.startsWith(wanted) ? 1 : 2);
  return names
    .filter((name) => name.toLowerCase().includes(wanted))
    .sort((a, b) => rankOf(a.toLowerCase()) - rankOf(b.toLowerCase()));
}
