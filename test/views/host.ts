/** The messages that the page has sent to the extension during a test. */
export const sent: unknown[] = [];
