import { InputError, messageOf, RunError } from '../diagnostics';
import { baseName } from '../format';
import type { Plan } from '../plans/plan';
import type { JudgedRow } from '../runs/judge';
import { taskOf } from '../runs/run';
import { valueOn } from '../statistics/statistic';
import type { Activity } from '../work';
import { OverBudget } from './budget';
import { changesIn, offerAmong, type Step, type Trail } from './improvement';
import type { Candidate, Move, Situation } from './move';
import { race, type Track } from './race';
import type { Improvement, SearchPlan, SearchWork } from './searchPlan';
import { judgeStart } from './start';
import { openTrial } from './trial';
import type { TrialPlans } from './trialPlans';
import { openWriter } from './writer';

// So many cycles in a row without a gain end the search.
const patience = 2;

/** Tries each move's candidates against the best, and keeps the trail of winners. */
export class Search {
  private readonly trail: Trail;
  private readonly seen: Set<string>;
  private readonly notes = new Set<string>();
  private readonly deadline = new AbortController();
  /** It stops at the deadline. */
  private readonly racing: Track;
  private best: TrialPlans & { judged: JudgedRow[] };
  private candidates = 0;
  private title = '';

  constructor(
    private readonly plan: SearchPlan,
    private readonly track: Track,
    private readonly work: SearchWork,
    private readonly first: Awaited<ReturnType<typeof judgeStart>>,
    private readonly writer: Awaited<ReturnType<typeof openWriter>> | undefined,
  ) {
    this.trail = { start: { plans: plan.start, checked: first.checked }, steps: [] };
    this.best = { ...plan.start, judged: first.judged };
    this.seen = new Set([plan.start.text]);
    if (plan.start.settings.unsure)
      this.notes.add(
        'These figures count deferred rows as mistakes, so that no change can gain by deferring more.',
      );
    const { template } = plan.start.choosing.header.prompt;
    if (template)
      this.notes.add(
        `The messages are in ${baseName(template.file)}, which the search never edits, so it tried only changes of settings.`,
      );
    const signal = AbortSignal.any([work.signal, this.deadline.signal]);
    this.racing = { ...track, options: { useCache: true, signal, onActivity: (one) => this.report(one) } };
  }

  async run(): Promise<Improvement> {
    const { budget } = this.track;
    this.showBest();
    // It leaves time to check the last winner. `AbortSignal.timeout` can be collected before it fires, on Node 20.
    const timer = setTimeout(
      () => this.deadline.abort(),
      1000 * (budget.secondsLeft - 2 * this.first.secondsOfPass - 0.02 * budget.seconds),
    );
    const stoppedBy = await this.climb()
      .finally(() => clearTimeout(timer))
      .then(
        () => 'done' as const,
        (thrown: unknown) => {
          if (this.work.signal.aborted) return 'cancel';
          if (this.deadline.signal.aborted) return 'time';
          if (thrown instanceof OverBudget) return thrown.limit;
          throw thrown;
        },
      );
    const { finding, offered } = offerAmong(this.trail);
    const text = finding.changes.length ? offered!.plans.text : undefined;
    if (text !== undefined && text !== this.best.text && this.trail.steps.length)
      this.notes.add(
        'Other changes did better on the rows that chose them, but not clearly better on the other rows. They are left out.',
      );
    return {
      ...finding,
      text,
      source: this.best.source,
      choosingRows: this.best.judged.length,
      candidates: this.candidates,
      seconds: budget.secondsUsed,
      requests: budget.requestsSent,
      stoppedBy,
      notes: [...this.notes],
    };
  }

  private async climb(): Promise<void> {
    for (let cycle = 0, fruitless = 0; fruitless < patience; cycle++) {
      const before = this.best;
      for (const move of this.plan.moves) {
        if (this.best.judged.every(({ outcome }) => outcome === 'right')) return;
        await this.take(move, cycle).catch((thrown: unknown) => this.excuse(move, thrown));
      }
      fruitless = this.best !== before ? 0 : fruitless + 1;
    }
  }

  /** One move's failure leaves the others their chance. */
  private excuse({ name }: Move, thrown: unknown): void {
    const { budget, options } = this.racing;
    if (options.signal.aborted) throw thrown;
    if (thrown instanceof OverBudget) {
      const isSpent = thrown.limit === 'requests' && budget.requestsLeft < 2 * this.best.judged.length;
      // Once the best prompt learns, every candidate has as many training rows to read.
      if (isSpent || this.best.settings.learn) throw thrown;
      this.notes.add(`Trying ${name} needs more ${thrown.limit} than the search had left.`);
    } else if (thrown instanceof InputError || thrown instanceof RunError)
      this.notes.add(`Trying ${name} failed. ${messageOf(thrown)}`);
    else throw thrown;
  }

  private async take(move: Move, cycle: number): Promise<void> {
    const { budget, options } = this.racing;
    const until = budget.secondsUsed + move.timeShare * budget.seconds;
    this.title = `Trying ${move.name}`;
    for await (const round of move.propose(this.situationIn(cycle))) {
      const fresh = round.filter(({ text }) => !this.seen.has(text));
      const texts = fresh.map(({ text }) => text);
      const planned = texts.length ? await this.plan.plan(texts, options.signal) : [];
      for (const [i, candidate] of fresh.entries()) {
        if (budget.secondsUsed > until) return;
        if (this.seen.has(candidate.text)) continue;
        this.seen.add(candidate.text);
        const plans = planned[i];
        if (plans) requireSameTemplate(plans.choosing, this.plan.start.choosing);
        if (plans && isSameTask(plans.choosing, this.best.choosing)) await this.consider(candidate, plans);
      }
    }
  }

  private async consider(candidate: Candidate, plans: TrialPlans): Promise<void> {
    this.candidates++;
    this.report();
    const { trail } = this;
    const isFirstForeseen = candidate.isForeseen === true && !trail.foreseen;
    const { judged, wins } = await race(plans.choosing, this.best.judged, this.racing, isFirstForeseen);
    if (!wins && !isFirstForeseen) return;
    // Each winner is checked at once, so that a cancel has nothing left to wait for.
    const step = { ...candidate, plans, checked: await this.check(plans, 0, trail.start.checked.length) };
    if (isFirstForeseen) await this.checkForeseen(step, 0);
    if (!wins) return;
    trail.steps = candidate.isForeseen ? [step] : [...trail.steps, step];
    this.best = { ...plans, judged };
    this.showBest();
    // It is likely to be the one on offer, so its figure is worth more rows than a slow model gives each candidate.
    if (isFirstForeseen) await this.checkForeseen(step, this.first.spareRows());
  }

  private async checkForeseen(step: Step, moreRows: number): Promise<void> {
    const { judged, checked } = this.first;
    const onAll = async (plans: TrialPlans) => ({
      plans,
      checked: await this.check(plans, judged.length + moreRows, checked.length + moreRows),
    });
    this.trail.foreseen = {
      step,
      onAll: [await onAll(this.plan.start), { ...step, ...(await onAll(step.plans)) }],
    };
  }

  /** On the first rows of each half. The deadline does not stop it. */
  private async check({ choosing, checking }: TrialPlans, choosingRows: number, checkingRows: number) {
    const rows = [...choosing.rows.slice(0, choosingRows), ...checking.rows.slice(0, checkingRows)];
    const options = { ...this.racing.options, signal: this.work.signal };
    return (await openTrial({ ...checking, rows }, this.track.services, options)).first(rows.length);
  }

  private situationIn(cycle: number): Situation {
    const { file, start, isPlain } = this.plan;
    const { services, options } = this.racing;
    const best = () => this.best;
    return {
      file,
      start,
      get best() {
        return best();
      },
      cycle,
      isPlain,
      writer: this.writer?.(options),
      ask: async (text, rows) => {
        const [plans] = await this.plan.plan([text], options.signal);
        return plans && (await openTrial({ ...plans.choosing, rows }, services, options)).first(rows.length);
      },
      note: (message) => void this.notes.add(message),
    };
  }

  private report(inner?: Activity): void {
    const { seconds, secondsUsed } = this.track.budget;
    const detail = inner?.step?.code === 'trainingRows' ? `. ${inner.title}` : '';
    this.work.onActivity({
      title: this.title + detail,
      share: Math.min(1, secondsUsed / seconds),
      step: { code: 'searching', move: this.title },
    });
  }

  private showBest(): void {
    const { text, choosing, judged } = this.best;
    const metric = taskOf(choosing.header).metric();
    const valueOf = (rows: JudgedRow[]) =>
      valueOn(
        metric.statistic,
        rows.map((row) => metric.termsOf(row.gold, row)),
      );
    this.work.onBest?.({
      text,
      metric: { name: metric.name, positive: metric.positive },
      rows: judged.length,
      before: valueOf(this.first.judged),
      value: valueOf(judged),
      descriptions: changesIn(this.trail.steps, []).map(({ description }) => description),
    });
  }
}

/** Each candidate reads the application's file anew, and must not get the credit for an edit of it. */
function requireSameTemplate({ header: { prompt } }: Plan, start: Plan): void {
  if (prompt.template && prompt.template.text !== start.header.prompt.template?.text)
    throw new RunError(`${baseName(prompt.template.file)} was edited during the search. Search again.`);
}

/** Gold and `positive` can be written as answers, so other answers could give them another meaning. */
function isSameTask(a: Plan, b: Plan): boolean {
  const taskIn = ({ rows, header: { settings }, answer }: Plan) =>
    JSON.stringify([rows.map(({ index, gold }) => [index, gold]), settings.positive, answer.unparsed]);
  return taskIn(a) === taskIn(b);
}
