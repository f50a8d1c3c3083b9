import { whereIn } from '../../src/core/data/table';
import { count } from '../../src/core/format';
import { describeRepeats } from '../../src/core/inspection/describe';
import type { Inspection, RepeatedText } from '../../src/core/inspection/inspect';
import { send } from '../host';

export function Repeats({ inspection, dataset }: { inspection: Inspection; dataset: number }) {
  const { texts, conflicting, commonest, conflicts } = inspection.repeats;
  const list = (title: string, listed: RepeatedText[], total: number, isOpen: boolean) =>
    total > 0 && (
      <details open={isOpen}>
        <summary>
          {title} ({listed.length < total ? `${listed.length} of ${count(total)}` : total})
        </summary>
        <ul class="repeats">
          {listed.map(({ text, rows, copies }) => (
            <li>
              <div class="preview" dir="auto">
                {text.trim() || '(no text)'}
              </div>
              <div class="copies quiet">
                <span>{count(rows, 'row')}:</span>
                {copies.map(({ id, line, gold }) => (
                  <span>
                    <button class="link" onClick={() => send({ kind: 'openCopy', dataset, id, line })}>
                      {whereIn(inspection.settings.file, line)}
                    </button>{' '}
                    <bdi>{gold}</bdi>
                  </span>
                ))}
                {rows > copies.length && '…'}
              </div>
            </li>
          ))}
        </ul>
      </details>
    );
  return (
    <section>
      <h2>Repeated texts</h2>
      <p>{describeRepeats(inspection)}</p>
      {list('With conflicting labels', conflicts, conflicting, true)}
      {list('The most repeated', commonest, texts, conflicting === 0)}
    </section>
  );
}
