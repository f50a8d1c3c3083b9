import { modelBehind, type Decoding, type Reply } from '../../models/answer';
import type { CurrentModel, TextModel } from '../../models/ports';
import type { Message } from '../../template/messages';
import type { Work } from '../../work';
import type { Costs } from '../predictor';

// A server that gives more names than this in one run names its replies or its machines, and not its models.
const mostCurrentModels = 3;

const remedy = 'If it has changed, use --no-cache or Evaluate Without Cache.';

/**
 * Tells the cached replies of a model that still answers from those of one that was replaced. One request shows which
 * model answers now. A gateway may have others too, so any name that a new reply gives also counts as current.
 */
export class ReuseCheck {
  private readonly currentNames = new Set<string>();
  private current: CurrentModel | undefined;

  constructor(
    private readonly model: TextModel,
    private readonly decoding: Decoding,
    private readonly costs: Costs,
  ) {}

  /** Makes the run's one request, the first time that it can tell something about cached replies. */
  async prepareFor(cached: Reply[], work: Work): Promise<void> {
    if (this.current || !cached.some(({ reportedModel }) => reportedModel !== null)) return;
    this.current = await this.model.currentModel?.(this.decoding, work);
    if (this.current?.name !== undefined) this.currentNames.add(this.current.name);
  }

  noteNew({ reportedModel }: Reply): void {
    if (reportedModel && !this.hasTooManyNames) this.currentNames.add(reportedModel);
  }

  isCurrent(reply: Reply, messages: Message[]): boolean {
    if (this.current?.mayHaveCut?.(reply, messages)) return false;
    const name = modelBehind(reply);
    return name === undefined || this.obstacle !== undefined || this.currentNames.has(name);
  }

  /** A reply that was cached without its model takes today's, so that the next change is noticed. Else undefined. */
  withAssumedModel(reply: Reply): Reply | undefined {
    const assumedModel = this.current?.name;
    const isUnnamed = reply.reportedModel === undefined && reply.assumedModel === undefined;
    return isUnnamed && assumedModel !== undefined ? { ...reply, assumedModel } : undefined;
  }

  /** Has the run say so, if this reply is used without proof that its model is today's. */
  noteReused({ reportedModel, isRefusal }: Reply): void {
    if (!this.model.currentModel || (isRefusal && !reportedModel)) return;
    const reason =
      this.obstacle ?? (reportedModel ? undefined : "They were stored without the model's name.");
    if (reason !== undefined)
      this.costs.uncheckedCache ??= `Cached answers were used, though Assay could not check that the server still has the same model. ${reason} ${remedy}`;
  }

  private get hasTooManyNames(): boolean {
    return this.currentNames.size > mostCurrentModels;
  }

  private get obstacle(): string | undefined {
    if (!this.current) return undefined;
    if (this.current.name === undefined) return this.current.obstacle;
    return this.hasTooManyNames ? 'The name that it reports keeps changing.' : undefined;
  }
}
