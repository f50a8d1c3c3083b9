import { baseName } from '../format';

/** A file that is no longer as a run read it. */
export interface Staleness {
  /** A source is a dataset, a template, or a file that the prompt includes. */
  role: 'prompt' | 'study' | 'source';
  file: string;
  isMissing: boolean;
}

/** As in "tickets.csv has changed". */
export function describeStaleness({ role, file, isMissing }: Staleness): string {
  const name = role === 'source' ? baseName(file) : `the ${role}`;
  return `${name} ${isMissing ? 'was moved or deleted' : 'has changed'}`;
}

export function staleNote(staleness: Staleness): string {
  return `This result is stale: ${describeStaleness(staleness)} since the run began.`;
}
