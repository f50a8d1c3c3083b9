import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { max, mean } from 'd3-array';
import { percent, points } from '../src/core/format';
import { messagesFor } from '../src/core/prompt/boundPrompt';
import { banking, sexism, smolLM2, snips } from './tasks';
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

// What rows, answers and runs share, and what they must not.

export async function answers(options: Options): Promise<void> {
  for (const size of options.models) {
    const plan = (count: 2 | 77) => planOf(banking(options, options.rows ?? 40, count), smolLM2(size));
    const all = await plan(77);
    const [few, many] = [await measure(options, await plan(2)), await measure(options, all)];
    const ratio = many.seconds / few.seconds;
    console.log(
      `${size} Banking77, ${many.rows.size} rows: 2 answers ${few.seconds.toFixed(1)} s (${few.tokens} tokens), 77 answers ${many.seconds.toFixed(1)} s (${many.tokens} tokens, accuracy ${percent(many.accuracy)}), ${ratio.toFixed(2)} times ${against(ratio <= 1.5, '1.5')}`,
    );
    if (size !== options.models[0]) continue;
    const whole = await measure(options, { ...all, answer: { ...all.answer, onlyLikeliest: undefined } });
    const rises = [...many.rows].map(([id, { confidence }]) => confidence! - whole.rows.get(id)!.confidence!);
    console.log(
      `${size}: finishing every answer takes ${whole.seconds.toFixed(1)} s, with the same label on ${percent(agreement(whole, (id) => many.rows.get(id)?.predicted))}.`,
      `Confidence is then lower by ${points(mean(rises)!)} points on average, and by ${points(max(rises)!)} at most.`,
    );
  }
}

export async function edit(options: Options): Promise<void> {
  const plan = async (ending: string) =>
    await planOf(snips(options, ending), smolLM2(options.models[0]!), 'data.limit=7');
  await using(new Workbench(options.scratch), async (bench) => {
    const cold = await bench.evaluate(await plan(''));
    const again = await bench.evaluate(await plan(''));
    const edited = await bench.evaluate(await plan('\nuser:\nWill it rain?\nassistant:\nweather'));
    console.log(
      `7 rows: ${cold.tokens} tokens cold, ${again.tokens} with the prompt warm, ${edited.tokens} after adding an example at its end`,
    );
  });
}

export async function cancel(options: Options): Promise<void> {
  for (const size of options.models) {
    const plan = await planOf(sexism(options), smolLM2(size));
    const prompts = plan.rows.map((row) => messagesFor(plan.prompt, row));
    await using(new Workbench(options.scratch), async (bench) => {
      await bench.load(plan);
      const controller = new AbortController();
      const updates = bench.engine.ask(
        'score',
        { prompts, typicalPrompts: prompts, answers: ['YES', 'NO'] },
        controller.signal,
      );
      for (let packs = 0; packs < 3; packs++) await updates.next();
      await setTimeout(50);
      const { seconds } = await timed(async () => {
        controller.abort();
        await updates.next().catch(() => undefined);
        // The next request waits until the engine has stopped, or is gone.
        await bench.engine
          .ask('tryOut', null, controller.signal)
          .next()
          .catch(() => undefined);
      });
      const state = bench.engine.pid === undefined ? 'was killed' : 'stays warm';
      console.log(
        `${size}: stops ${seconds.toFixed(2)} s after a cancel early in a pack, and ${state} ${against(seconds < 1, '1 s')}`,
      );
    });
  }
}

export async function neighbours(options: Options): Promise<void> {
  for (const weights of ['int8', 'int4']) {
    const plan = await planOf(
      snips(options),
      smolLM2(options.models[0]!),
      'data.limit=50',
      `model.weights=${weights}`,
    );
    const prompts = plan.rows.map((row) => messagesFor(plan.prompt, row));
    const request = {
      typicalPrompts: prompts,
      answers: plan.prompt.labels.flatMap((label) => label.answers),
    };
    await using(new Workbench(options.scratch), async (bench) => {
      const score = async (some: typeof prompts) => {
        const results: unknown[] = [];
        for await (const update of bench.engine.ask('score', { ...request, prompts: some }, quietly.signal)) {
          for (const { index, ...result } of 'results' in update ? update.results : [])
            results[index] = result;
        }
        return results;
      };
      await bench.load(plan);
      const together = await score(prompts);
      const alone: unknown[] = [];
      for (const prompt of prompts) alone.push(...(await score([prompt])));
      const same = together.filter((result, i) => isDeepStrictEqual(result, alone[i])).length;
      console.log(
        `${weights}: ${same} of ${prompts.length} rows have the same scores, to the bit, packed and alone`,
      );
    });
  }
}
