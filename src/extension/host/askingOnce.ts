import type { Consent } from '../../api/host';

/** The questions for one evaluation, each put once however many of its runs raise it. A no stands as a yes does. */
export function askingOnce({ servers, beforeDownload }: Consent): Consent {
  const agreed = new Set<string>();
  const refusals = new Map<string, unknown>();
  const keyOf = (receiver: string, subject: string) => JSON.stringify([receiver, subject]);

  /** Asks about the `subjects` that are still open. After a no, nothing more is asked about that server or model. */
  async function settle(receiver: string, subjects: string[], ask: (open: string[]) => Promise<void>) {
    const open = subjects.filter((subject) => !agreed.has(keyOf(receiver, subject)));
    if (open.length === 0) return;
    if (refusals.has(receiver)) throw refusals.get(receiver);
    await ask(open).catch((refusal: unknown) => {
      refusals.set(receiver, refusal);
      throw refusal;
    });
    for (const subject of open) agreed.add(keyOf(receiver, subject));
  }

  return {
    servers: {
      keyFor: (origin) => servers.keyFor(origin),
      hasConsent: (origin) => agreed.has(keyOf(origin, 'rows')) || servers.hasConsent(origin),
      requireConsent: (origin) => settle(origin, ['rows'], () => servers.requireConsent(origin)),
      requireFileConsent: (files, origin) =>
        settle(origin, files, (open) => servers.requireFileConsent(open, origin)),
    },
    beforeDownload: (id, bytes) => settle(id, [`${bytes} bytes`], () => beforeDownload(id, bytes)),
  };
}
