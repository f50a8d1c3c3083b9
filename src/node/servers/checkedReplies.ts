import type { Agent } from 'node:http';
import { RunError } from '../../core/diagnostics';
import { showsThinking, type Reply } from '../../core/models/answer';
import type { ServerModel } from '../../core/models/ports';
import type { Work } from '../../core/work';
import { ChatClient } from './client';
import { CutPromptDetector } from './cutPrompts';
import type { ChatRequest } from './requestFields';
import { Requests } from './retries';

export type AskServer = (request: ChatRequest, work: Work) => Promise<{ reply: Reply } | { failure: string }>;

/** Asks one server, and lets through only the replies to what the settings say was asked. */
export function checkedReplies(
  server: ServerModel,
  key: string | undefined,
  proxy: Agent | undefined,
): AskServer {
  const client = new ChatClient(server, key, proxy);
  const requests = new Requests(client, server);
  const cutPrompts = new CutPromptDetector(client);
  return async (request, work) => {
    const result = await requests.send(request, work);
    if ('failure' in result) return result;
    const { messages, decoding } = request;
    const { reply } = result;
    // A prompt may itself ask for these tags.
    const asksForTags = messages.some(({ content }) => content.includes('<think>'));
    if (decoding.thinking === false && showsThinking(asksForTags ? { ...reply, text: '' } : reply))
      throw new RunError(
        `answer.thinking is false, but the model at ${server.url} still thinks. Remove the setting, or put the server's own switch in model.request.`,
      );
    const failure = await cutPrompts.failureOf(messages, reply.tokens?.prompt ?? 0, (other) =>
      requests.countTokens(other, decoding, work),
    );
    return failure === undefined ? result : { failure };
  };
}
