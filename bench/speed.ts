import { readFileSync } from 'node:fs';
import path from 'node:path';
import { maxIndex, mean } from 'd3-array';
import { percent } from '../src/core/format';
import type { Plan } from '../src/core/plans/plan';
import { messagesFor } from '../src/core/prompt/boundPrompt';
import type { ChatTokenizer } from '../src/engine/text/chatTokenizer';
import { chatTokenizerIn } from '../src/engine/text/folderVocabulary';
import { withPeer, type Completion, type PeerSetup } from './peer';
import { sexism, smolLM2, snips } from './tasks';
import { scoreWithTorch } from './torchPeer';
import {
  against,
  agreement,
  bundleFolder,
  gigabytes,
  measure,
  planOf,
  quietly,
  timed,
  using,
  Workbench,
  type Options,
} from './workbench';

// Assay beside llama.cpp and PyTorch.

const scoringRequest = { n_predict: 1, n_probs: 40 };

async function tokenizerOf(options: Options, plan: Plan): Promise<ChatTokenizer> {
  return chatTokenizerIn((await new Workbench(options.scratch).checkpoint(plan)).folder);
}

const promptsOf = (plan: Plan) => plan.rows.map((row) => messagesFor(plan.prompt, row));

const longest = (prompts: number[][]) => Math.max(...prompts.map(({ length }) => length));

let fasterAttention: Promise<PeerSetup['flashAttention']> | undefined;

/** Tries the peer's flash attention on and off, once, on the first model. */
function bestAttention(options: Options): Promise<PeerSetup['flashAttention']> {
  return (fasterAttention ??= (async () => {
    const size = options.models[0]!;
    const plan = await planOf(snips(options), smolLM2(size), 'data.limit=14');
    const tokenizer = await tokenizerOf(options, plan);
    const prompts = promptsOf(plan).map((messages) => tokenizer.encodeChat(messages));
    const time = async (flashAttention: 'on' | 'off') =>
      withPeer(
        options.peer!,
        { size, slots: 1, flashAttention, longestPrompt: longest(prompts) },
        async (ask) => (await ask(prompts, scoringRequest)).seconds,
      );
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

/** The peer takes half of its rows before Assay's run and half after, so that drift in the machine hits both alike. */
async function aroundPeer(options: Options, size: string, plan: Plan) {
  const tokenizer = await tokenizerOf(options, plan);
  const prompts = promptsOf(plan).map((messages) => tokenizer.encodeChat(messages));
  const setup = {
    size,
    slots: 1,
    flashAttention: await bestAttention(options),
    longestPrompt: longest(prompts),
  };
  return using(new Workbench(options.scratch), async (bench) => {
    await bench.load(plan);
    return withPeer(options.peer!, setup, async (ask) => {
      const before = await ask(prompts.slice(0, prompts.length / 2), scoringRequest);
      const own = await bench.evaluate(plan);
      const after = await ask(prompts.slice(prompts.length / 2), scoringRequest);
      const completions = [...before.completions, ...after.completions];
      const labels = new Map(plan.rows.map(({ id }, i) => [id, peerLabel(plan, tokenizer, completions[i]!)]));
      return { own, peer: { labels, seconds: before.seconds + after.seconds } };
    });
  });
}

/** How many times as fast as llama.cpp. VNNI helps Assay's products more than it helps llama.cpp's. */
function targetFor(size: string): number {
  const hasVnni = process.platform === 'linux' && readFileSync('/proc/cpuinfo', 'utf8').includes('vnni');
  return size === '360M' ? (hasVnni ? 4 : 2.5) : hasVnni ? 5 : 3;
}

export async function scoring(options: Options): Promise<void> {
  for (const size of options.models) {
    for (const [name, prompt] of Object.entries({ SNIPS: snips(options), sexism: sexism(options) })) {
      const plan = async (weights: string) =>
        await planOf(prompt, smolLM2(size), `data.limit=${options.rows ?? 100}`, `model.weights=${weights}`);
      const exact = await measure(options, await plan('float32'));
      const { own, peer } = options.peer
        ? await aroundPeer(options, size, await plan('int8'))
        : { own: await measure(options, await plan('int8')), peer: undefined };
      const same = agreement(exact, (id) => own.rows.get(id)?.predicted);
      const head = `${size} ${name}, ${own.rows.size} rows:`;
      console.log(
        `${head} int8 ${own.speed.toFixed(2)} rows/s (${own.tokens} tokens), float32 ${exact.speed.toFixed(2)}, same label ${percent(same)} ${against(same >= 0.97, '97%')}`,
      );
      if (!peer) continue;
      const ratio = peer.seconds / own.seconds;
      console.log(
        `${head} llama.cpp ${(own.rows.size / peer.seconds).toFixed(2)} rows/s, same label ${percent(agreement(exact, (id) => peer.labels.get(id)))}. Assay is ${ratio.toFixed(2)} times as fast ${against(ratio >= targetFor(size), String(targetFor(size)))}`,
      );
    }
  }
}

/** Beside PyTorch in bf16 or dynamic int8, whichever is faster. Assay runs before it and after, so that drift hits both alike. */
export async function torch(options: Options): Promise<void> {
  const { python, scratch } = options;
  if (!python) throw new Error('Name a Python that has torch and transformers, with --python.');
  for (const size of options.models) {
    const plan = await planOf(
      snips(options),
      smolLM2(size),
      `data.limit=${options.rows ?? 100}`,
      'model.weights=int8',
    );
    const tokenizer = await tokenizerOf(options, plan);
    const { labels } = plan.prompt;
    const before = await measure(options, plan);
    const peer = await scoreWithTorch({
      python,
      peers: path.join(bundleFolder, '..', 'bench', 'peers'),
      scratch,
      checkpoint: (await new Workbench(scratch).checkpoint(plan)).folder,
      device: 'cpu',
      ways: ['bfloat16', 'int8'],
      prompts: promptsOf(plan).map((messages) => tokenizer.encodeChat(messages)),
      answers: labels.map(({ answers }) => tokenizer.encodeText(answers[0]!)[0]!),
    });
    const seconds = (before.seconds + (await measure(options, plan)).seconds) / 2;
    const accuracy = mean(plan.rows, ({ gold }, i) =>
      Number(labels[maxIndex(peer.scores[i]!)]!.name === gold),
    )!;
    const speed = (time: number) => `${(plan.rows.length / time).toFixed(2)} rows/s`;
    console.log(
      `${size} SNIPS: Assay ${speed(seconds)} and ${percent(before.accuracy)} right. PyTorch in ${peer.way}, ${peer.batch} rows a batch, ${speed(peer.seconds)} and ${percent(accuracy)} right.`,
      `Assay is ${(peer.seconds / seconds).toFixed(2)} times as fast ${against(peer.seconds / seconds >= 2, '2')}`,
    );
  }
}

/** A GGUF file in Assay, beside the checkpoint that it was made from. */
export async function gguf(options: Options): Promise<void> {
  for (const size of options.models) {
    const run = async (model: string, ...settings: string[]) =>
      measure(options, await planOf(snips(options), model, `data.limit=${options.rows ?? 100}`, ...settings));
    const exact = await run(smolLM2(size), 'model.weights=float32');
    const own = await run(smolLM2(size), 'model.weights=int8');
    const file = await run(path.resolve(options.ggufFolder, `SmolLM2-${size}-Instruct-Q8_0.gguf`));
    const same = agreement(exact, (id) => file.rows.get(id)?.predicted);
    console.log(
      `${size} SNIPS, ${file.rows.size} rows: Q8_0 ${file.speed.toFixed(2)} rows/s in ${gigabytes(file.peakMemory)}, int8 ${own.speed.toFixed(2)}.`,
      `Q8_0 gives float32's label on ${percent(same)} ${against(same >= 0.95, '95%')}, and int8 on ${percent(agreement(exact, (id) => own.rows.get(id)?.predicted))}`,
    );
  }
}

const story = 'Write a long story, of several paragraphs, about someone who makes this request.';

export async function generation(options: Options): Promise<void> {
  let slotCounts = [4, 16, 32];
  for (const size of options.models) {
    const plan = await planOf(snips(options), smolLM2(size), 'data.limit=32', 'model.weights=int8');
    const prompts = promptsOf(plan).map((messages) => [{ role: 'system', content: story }, messages.at(-1)!]);
    const request = {
      prompts,
      typicalPrompts: prompts,
      maxTokens: 64,
      temperature: 0,
      seed: 0,
      samples: [0],
    };
    const ownSpeed = () =>
      using(new Workbench(options.scratch), async (bench) => {
        await bench.load(plan);
        let tokens = 0;
        const { seconds } = await timed(async () => {
          for await (const update of bench.engine.ask('generate', request, quietly.signal)) {
            for (const result of 'results' in update ? update.results : [])
              tokens += 'value' in result ? result.value[0]!.tokens.length : 0;
          }
        });
        console.log(
          `${size}, 32 rows of up to 64 tokens: ${tokens} tokens at ${(tokens / seconds).toFixed(1)} a second`,
        );
        return tokens / seconds;
      });
    const before = await ownSpeed();
    if (!options.peer) continue;

    const tokenizer = await tokenizerOf(options, plan);
    const ids = prompts.map((messages) => tokenizer.encodeChat(messages));
    const trials: { slots: number; speed: number }[] = [];
    for (const slots of slotCounts) {
      const setup = {
        size,
        slots,
        flashAttention: await bestAttention(options),
        longestPrompt: longest(ids),
      };
      const peer = await withPeer(options.peer, setup, (ask) => ask(ids, { n_predict: 64 }));
      const speed = peer.completions.reduce((sum, one) => sum + one.tokens_predicted, 0) / peer.seconds;
      console.log(`${size}, llama.cpp with ${slots} slots: ${speed.toFixed(1)} tokens a second`);
      trials.push({ slots, speed });
    }
    trials.sort((a, b) => b.speed - a.speed);
    const ratio = (before + (await ownSpeed())) / 2 / trials[0]!.speed;
    console.log(
      `${size}: Assay is ${ratio.toFixed(2)} times as fast as its best ${against(ratio >= 2, '2')}`,
    );
    // Larger models take minutes a trial, so they try only the two best counts.
    slotCounts = trials.slice(0, 2).map(({ slots }) => slots);
  }
}
