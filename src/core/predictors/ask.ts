import type { Row } from '../data/dataset';
import { labelMatcher, withDecimalPoint } from '../data/labels';
import { textOf } from '../data/text';
import type { ModelIdentity } from '../models/identity';
import type { Services } from '../runner/services';
import { replyAsker } from './asking/askReplies';
import { scoreAsker } from './asking/askScores';
import { withNearest } from './asking/nearest';
import { questionsFor } from './asking/questions';
import type { Asking } from './planModel';
import type { Asker, AskOptions } from './predictor';

export async function askerFor<R extends Row>(
  plan: Asking & { rows: R[] },
  services: Services,
  options: AskOptions,
): Promise<Asker<R>> {
  const { model, rows, answer } = plan;
  const withExamples = async () => ({
    ...plan,
    prompt: await withNearest(plan.prompt, rows, services, options),
  });
  switch (model.kind) {
    case 'column': {
      const match = labelMatcher(plan.prompt.labels);
      return cellAsker({ kind: 'column', name: model.name }, ({ cells }) => {
        const cell = model.labelOfCell?.get(cells[model.column]!) ?? cells[model.column]!;
        return model.hasDecimalCommas && match(cell) === undefined ? withDecimalPoint(cell) : cell;
      });
    }
    case 'baseline': {
      const { name, training } = model;
      options.onActivity({ title: `Training the ${name} baseline` });
      const texts = rows.map((row) => textOf(row, plan.prompt.textColumns, '\n'));
      const labels = await services.predictBaseline({ name, training, texts }, options);
      const byIndex = new Map(rows.map(({ index }, i) => [index, labels[i]!]));
      return cellAsker({ kind: 'baseline', name, trainedOn: training.length }, ({ index }) =>
        byIndex.get(index)!,
      );
    }
    case 'server':
      await services.requireFileConsent(plan.prompt.sentFiles, model);
      return replyAsker(await withExamples(), services.openServer(model), services, options);
    case 'local': {
      const opened = await services.openModel(model, {
        ...options,
        accept: (classes) => questionsFor(plan, model, classes),
      });
      const { classes } = opened.identity;
      const asked = classes ? plan : await withExamples();
      if (answer.generate && !classes) return replyAsker(asked, opened, services, options);
      return scoreAsker(rows, questionsFor(asked, model, classes), opened, services, options);
    }
  }
}

function cellAsker<R extends Row>(identity: ModelIdentity, valueOf: (row: R) => string): Asker<R> {
  return {
    identity,
    showsExamples: false,
    ask: (rows) => [
      rows.map((row) => ({ row, answer: { kind: 'cell', value: valueOf(row) }, cached: false })),
    ],
    costs: { loadingSeconds: 0 },
  };
}
