import { setMaxListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { showsThinking, type Reply } from '../../core/models/answer';
import type { Generated, ServerModel, TextModel } from '../../core/models/ports';
import { isLoopback } from '../../core/settings/origins';
import type { ServerAccess } from './access';
import type { AskServer } from './checkedReplies';

// Replies are stored together if they come within this many milliseconds.
const gatheringTime = 40;

/** A refusal, or thinking without an answer, is what the model did. A reply with nothing at all is a passing fault. */
function isEmpty(reply: Reply): boolean {
  return reply.text.replace(/<\/?think>/g, '').trim() === '' && !reply.isRefusal && !showsThinking(reply);
}

/** A server that speaks OpenAI's chat API. Nothing is asked of the user until a reply is needed. */
export function openServer(server: ServerModel, access: ServerAccess): TextModel {
  const { origin } = new URL(server.url);
  let ask: AskServer | undefined;
  return {
    reportsUsage: true,
    identity: {
      kind: 'server',
      name: server.id,
      url: server.url,
      service: server.service,
      request: server.request,
    },

    canReuse: (reply) => !isEmpty(reply) && !(reply.hasServerTemperature && server.isTemperatureGiven),

    async currentModel(decoding, work) {
      if (!ask && !isLoopback(origin) && !access.hasConsent(origin))
        return { obstacle: `You have not agreed to contact ${origin}.` };
      work.onActivity({ title: `Checking which model ${origin} has` });
      const { askCurrentModel } = await import('./currentModel');
      const route = { key: await access.keyFor(origin), proxy: await access.proxyFor?.(origin) };
      return askCurrentModel(server, route, decoding, work);
    },

    async load({ onActivity }) {
      if (!isLoopback(origin)) await access.requireConsent(origin);
      onActivity({ title: `Asking ${origin}` });
      const { checkedReplies } = await import('./checkedReplies');
      ask = checkedReplies(server, await access.keyFor(origin), await access.proxyFor?.(origin));
    },

    async *generate({ prompts, decoding }, work) {
      const queue = prompts
        .flatMap(({ messages, samples }, index) => samples.map((number) => ({ index, number, messages })))
        .values();
      const stopping = new AbortController();
      const signal = AbortSignal.any([work.signal, stopping.signal]);
      setMaxListeners(0, signal);
      const finished: Generated[] = [];
      const written: string[] = [];
      const writer = (number: number) =>
        work.onText &&
        ((text: string) =>
          work.onText!(Array.from(Object.assign(written, { [number]: text }), (one?: string) => one ?? '')));
      const drain = async () => {
        for (const { index, number, messages } of queue)
          finished.push({
            index,
            number,
            ...(await ask!({ messages, decoding, number, onText: writer(number) }, { ...work, signal })),
          });
      };
      const all = Promise.all(Array.from({ length: server.concurrency }, drain));
      const state = { isOver: false };
      const over = all.catch(() => undefined).then(() => (state.isOver = true));
      try {
        while (!state.isOver || finished.length) {
          await Promise.race([over, setTimeout(gatheringTime)]);
          if (finished.length) yield finished.splice(0);
        }
        await all;
      } finally {
        stopping.abort();
      }
    },
  };
}
