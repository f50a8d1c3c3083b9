import { count } from '../../src/core/format';
import { describeRepeats } from '../../src/core/inspection/describe';
import type { Inspection } from '../../src/core/inspection/inspect';
import type { Listing } from '../../src/core/inspection/listing';
import type { Copies } from '../../src/core/inspection/repeats';
import { RowLink, ShowMore, type Source } from './RowList';

export function Repeats({ inspection, source }: { inspection: Inspection; source: Source }) {
  const { commonest, conflicts } = inspection.repeats;
  const list = (title: string, texts: Listing<Copies>, isOpen: boolean) =>
    texts.total > 0 && (
      <details open={isOpen}>
        <summary>
          {title} ({count(texts.total)})
        </summary>
        <ul class="repeats" aria-label={title}>
          {texts.items.map((copies) => (
            <li key={copies.key}>
              <div class="preview" dir="auto">
                {copies.items[0]!.text.trim() || '(no text)'}
              </div>
              <div class="copies quiet">
                <span>{count(copies.total, 'row')}:</span>
                {copies.items.map((row) => (
                  <span key={row.id}>
                    <RowLink row={row} source={source} /> <bdi>{row.gold}</bdi>
                  </span>
                ))}
                <ShowMore listing={copies} />
              </div>
            </li>
          ))}
        </ul>
        <ShowMore listing={texts} />
      </details>
    );
  return (
    <section>
      <h2>Repeated texts</h2>
      <p>{describeRepeats(inspection)}</p>
      {list('With conflicting labels', conflicts, true)}
      {list('The most repeated', commonest, conflicts.total === 0)}
    </section>
  );
}
