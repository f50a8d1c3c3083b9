import type { Plan } from '../src/core/evaluation/plan';
import type { LocalModel } from '../src/core/evaluation/ports';
import { percent } from '../src/core/format';
import { messagesFor } from '../src/core/prompt/boundPrompt';
import { ChatTokenizer } from '../src/engine/text/chatTokenizer';
import { openCheckpoint } from '../src/node/models/checkpoint';
import { askPeer, type Completion, type PeerSetup } from './peer';
import { sexism, smolLM2, snips } from './tasks';
import {
  against,
  agreement,
  measure,
  planOf,
  quietly,
  timed,
  using,
  Workbench,
  type Options,
} from './workbench';

// Assay beside llama.cpp.

const scoringRequest = { n_predict: 1, n_probs: 40 };

async function tokenizerOf(options: Options, plan: Plan): Promise<ChatTokenizer> {
  const { host } = new Workbench(options.scratch);
  return new ChatTokenizer(
    (await openCheckpoint(plan.model as LocalModel, host, quietly, () => undefined)).folder,
  );
}

const promptsOf = (plan: Plan) => plan.rows.map((row) => messagesFor(plan.prompt, row));

let fasterAttention: Promise<PeerSetup['flashAttention']> | undefined;

/** Tries the peer's flash attention on and off, once, on the first model. */
function bestAttention(options: Options): Promise<PeerSetup['flashAttention']> {
  return (fasterAttention ??= (async () => {
    const size = options.models[0]!;
    const plan = planOf(snips(options), smolLM2(size), 'data.limit=14');
    const tokenizer = await tokenizerOf(options, plan);
    const prompts = promptsOf(plan).map((messages) => tokenizer.encodeChat(messages));
    const time = async (flashAttention: 'on' | 'off') =>
      (await askPeer(options.peer!, { size, slots: 1, flashAttention }, prompts, scoringRequest)).seconds;
    const [on, off] = [await time('on'), await time('off')];
    console.log(`llama.cpp's trial: ${on.toFixed(1)} s with flash attention, ${off.toFixed(1)} s without`);
    return on < off ? 'on' : 'off';
  })());
}

/** The peer gives first tokens only, which is less work than Assay's whole answers. */
function peerLabel({ prompt: { labels } }: Plan, tokenizer: ChatTokenizer, completion: Completion): string {
  const top = completion.completion_probabilities?.[0]?.top_logprobs ?? [];
  const weights = labels.map(({ answers }) => {
    const firsts = answers.map((answer) => tokenizer.encodeText(answer)[0]);
    return top.reduce((sum, { id, logprob }) => sum + (firsts.includes(id) ? Math.exp(logprob) : 0), 0);
  });
  return labels[weights.indexOf(Math.max(...weights))]!.name;
}

export async function scoring(options: Options): Promise<void> {
  for (const size of options.models) {
    for (const [name, prompt] of Object.entries({ SNIPS: snips(options), sexism: sexism(options) })) {
      const plan = (weights: string) =>
        planOf(prompt, smolLM2(size), `data.limit=${options.rows ?? 100}`, `model.weights=${weights}`);
      const exact = await measure(options, plan('float32'));
      const own = await measure(options, plan('int8'));
      const same = agreement(exact, (id) => own.rows.get(id)?.predicted);
      const head = `${size} ${name}, ${own.rows.size} rows:`;
      console.log(
        `${head} int8 ${own.speed.toFixed(2)} rows/s (${own.tokens} tokens), float32 ${exact.speed.toFixed(2)}, same label ${percent(same)} ${against(same >= 0.97, '97%')}`,
      );
      if (!options.peer) continue;

      const asked = plan('int8');
      const tokenizer = await tokenizerOf(options, asked);
      const setup = { size, slots: 1, flashAttention: await bestAttention(options) };
      const prompts = promptsOf(asked).map((messages) => tokenizer.encodeChat(messages));
      const { completions, seconds } = await askPeer(options.peer, setup, prompts, scoringRequest);
      const labels = new Map(
        asked.rows.map(({ id }, i) => [id, peerLabel(asked, tokenizer, completions[i]!)]),
      );
      const ratio = seconds / own.seconds;
      console.log(
        `${head} llama.cpp ${(prompts.length / seconds).toFixed(2)} rows/s, same label ${percent(agreement(exact, (id) => labels.get(id)))}. Assay is ${ratio.toFixed(2)} times as fast ${against(ratio >= 2.5, '2.5')}`,
      );
    }
  }
}

const story = 'Write a long story, of several paragraphs, about someone who makes this request.';

export async function generation(options: Options): Promise<void> {
  let slotCounts = [4, 16, 32];
  for (const size of options.models) {
    const plan = planOf(snips(options), smolLM2(size), 'data.limit=32', 'model.weights=int8');
    const prompts = promptsOf(plan).map((messages) => [{ role: 'system', content: story }, messages.at(-1)!]);
    const request = { prompts, sample: prompts, maxTokens: 64, temperature: 0, seed: 0, samples: [0] };
    const { result: tokens, seconds } = await using(new Workbench(options.scratch), async (bench) => {
      await bench.load(plan);
      return timed(async () => {
        let sum = 0;
        for await (const update of bench.engine.ask('generate', request, quietly.signal)) {
          for (const result of 'results' in update ? update.results : [])
            sum += 'value' in result ? result.value[0]!.tokens.length : 0;
        }
        return sum;
      });
    });
    console.log(
      `${size}, 32 rows of up to 64 tokens: ${tokens} tokens at ${(tokens / seconds).toFixed(1)} a second`,
    );
    if (!options.peer) continue;

    const tokenizer = await tokenizerOf(options, plan);
    const ids = prompts.map((messages) => tokenizer.encodeChat(messages));
    const trials: { slots: number; speed: number }[] = [];
    for (const slots of slotCounts) {
      const setup = { size, slots, flashAttention: await bestAttention(options) };
      const peer = await askPeer(options.peer, setup, ids, { n_predict: 64 });
      const speed = peer.completions.reduce((sum, one) => sum + one.tokens_predicted, 0) / peer.seconds;
      console.log(`${size}, llama.cpp with ${slots} slots: ${speed.toFixed(1)} tokens a second`);
      trials.push({ slots, speed });
    }
    trials.sort((a, b) => b.speed - a.speed);
    const ratio = tokens / seconds / trials[0]!.speed;
    console.log(
      `${size}: Assay is ${ratio.toFixed(2)} times as fast as its best ${against(ratio >= 2, '2')}`,
    );
    // Larger models take minutes a trial, so they try only the two best counts.
    slotCounts = trials.slice(0, 2).map(({ slots }) => slots);
  }
}
