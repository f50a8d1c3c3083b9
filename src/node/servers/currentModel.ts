import type { Agent } from 'node:http';
import { RunError } from '../../core/diagnostics';
import type { Decoding, Reply } from '../../core/models/answer';
import type { CurrentModel, ServerModel } from '../../core/models/ports';
import type { Message } from '../../core/template/messages';
import type { Work } from '../../core/work';
import { ChatClient } from './client';
import { mayOverflow } from './cutPrompts';
import { greetingWith } from './retries';

// In seconds. A run whose answers are all cached should not wait long for a server that hangs.
const longestWait = 20;

/** Replies that have no word of their model were cached before Assay looked for prompts that were cut. */
function mayHaveCut({ reportedModel }: Reply, messages: Message[]): boolean {
  return reportedModel === undefined && mayOverflow(messages);
}

/** Greets the server, with no row's text. It is greeted again only without a field that it refused. */
export async function askCurrentModel(
  server: ServerModel,
  { key, proxy }: { key: string | undefined; proxy: Agent | undefined },
  decoding: Decoding,
  { signal, beforeRequest }: Work,
): Promise<CurrentModel> {
  const client = new ChatClient({ ...server, timeout: Math.min(server.timeout, longestWait) }, key, proxy);
  try {
    for (;;) {
      beforeRequest?.();
      const result = await client.attempt(greetingWith(decoding), signal);
      if ('text' in result) {
        const cutting = client.isOllama ? { mayHaveCut } : {};
        return result.reportedModel
          ? { name: result.reportedModel, ...cutting }
          : { obstacle: 'It does not name its model.', ...cutting };
      }
      if (result.kind === 'unreachable') return { obstacle: `It cannot be reached (${result.message}).` };
      if (result.kind === 'slow') return { obstacle: 'It did not reply in time.' };
      if (!result.fields?.length) return { obstacle: result.message };
      client.fields.dropOneOf(result.fields, result.message);
    }
  } catch (error) {
    if (signal.aborted || !(error instanceof RunError)) throw error;
    return { obstacle: error.message };
  }
}
