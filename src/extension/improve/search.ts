import * as vscode from 'vscode';
import type { Host } from '../../api/host';
import { checkImprovement } from '../../api/improve';
import { baseName, count } from '../../core/format';
import { defaultLimits, mostMinutes } from '../../core/improve/budget';
import { describeBest, describeImprovement, differenceOf } from '../../core/improve/describe';
import type { ImprovePageState } from '../../core/improve/page';
import type { PromptInput } from '../../core/plans/plan';
import { diagnosticsOf } from '../editor/errors';

/** One search in the editor, and what its page shows. It takes its limits from the user's settings. */
export class EditorSearch {
  state: ImprovePageState;
  /** The best prompt so far, and at the end the one on offer. */
  text: string | undefined;
  private readonly controller = new AbortController();
  private readonly request;

  constructor(
    readonly input: PromptInput,
    private readonly onChange: () => void,
  ) {
    const settings = vscode.workspace.getConfiguration('assay.improve', vscode.Uri.file(input.file));
    const positive = (name: keyof typeof defaultLimits) => {
      const value = Number(settings.get(name));
      return value > 0 ? value : defaultLimits[name];
    };
    const limits = { minutes: Math.min(mostMinutes, positive('minutes')), requests: positive('requests') };
    const [isPlain, writer] = [settings.get('plain', false), settings.get('writer', '').trim() || undefined];
    this.request = { ...input, limits, isPlain, writer };
    const terms = [
      `Up to ${count(limits.minutes, 'minute')}`,
      isPlain && 'only changes that Export Prompt can keep',
      writer && `with the writer ${writer}`,
    ];
    this.state = {
      page: 'improve',
      title: `Improve ${baseName(input.file)}`,
      terms: `${terms.filter(Boolean).join(', ')}.`,
      activity: { title: 'Reading the data' },
      problems: [],
      difference: [],
    };
  }

  cancel(): void {
    this.controller.abort();
  }

  update(change: Partial<ImprovePageState>): void {
    this.state = { ...this.state, ...change };
    this.onChange();
  }

  /** Never rejects: what went wrong is in the state. */
  async run(host: Host): Promise<void> {
    const { signal } = this.controller;
    try {
      const checked = await checkImprovement(this.request, host, signal);
      this.update({ problems: checked.warnings, hasTestPart: checked.hasTestPart });
      if (checked.cost && !(await agreesTo(checked.cost))) return;
      const found = await checked.run({
        signal,
        onActivity: (activity) => this.update({ activity }),
        onBest: (best) =>
          this.show(best.text, { soFar: { summary: describeBest(best), descriptions: best.descriptions } }),
      });
      this.show(found.text, { result: describeImprovement(found), offer: found.text ? 'open' : undefined });
    } catch (thrown) {
      this.show(undefined, signal.aborted ? {} : { problems: diagnosticsOf(thrown) });
    } finally {
      this.update({ activity: undefined, soFar: undefined });
    }
  }

  private show(text: string | undefined, change: Partial<ImprovePageState>): void {
    this.text = text;
    this.update({ ...change, difference: text === undefined ? [] : differenceOf(this.input.text, text) });
  }
}

async function agreesTo(cost: string): Promise<boolean> {
  const detail =
    'The setting assay.improve.requests changes that limit. Cached replies are not asked for again.';
  return (await vscode.window.showInformationMessage(cost, { modal: true, detail }, 'Start')) !== undefined;
}
