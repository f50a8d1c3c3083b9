import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Preview } from '../../src/core/authoring/page';
import { count } from '../../src/core/format';

/** The messages, with a line where the part that all rows share ends. */
export function Turns({
  preview: { turns, tokens, number, dataFile },
  isOutdated,
  isAnswered,
}: {
  isAnswered: boolean;
  preview: Preview;
  isOutdated: boolean;
}) {
  const list = useRef<HTMLDListElement>(null);
  // The row's own text comes last, below any examples.
  useLayoutEffect(
    () => list.current?.querySelector('mark:not(.shared)')?.scrollIntoView({ block: 'nearest' }),
    [number, dataFile, isAnswered],
  );
  const { all, shared, room, isAtLeast } = tokens;
  const isRough = room === undefined || isAtLeast;
  const amount = (some: number) => `${isRough ? 'about ' : ''}${count(some, 'token')}`;
  const firstOwn = turns.findIndex(({ stretches }) => stretches.some(({ isShared }) => !isShared));
  return (
    <>
      <dl class={`turns ${isOutdated ? 'outdated' : ''}`} aria-label="Messages" ref={list}>
        {turns.map(({ role, stretches, tokens: own, isCut }, i) => (
          <div class={i < firstOwn || firstOwn < 0 ? 'shared' : 'own'}>
            <dt>{role}</dt>
            <dd dir="auto">
              {stretches.map(({ text, from, isShared }) =>
                from === undefined ? (
                  <span class={isShared ? 'shared' : ''}>{text}</span>
                ) : (
                  <mark class={isShared ? 'shared' : ''} title={`{{ ${from} }}`}>
                    {text}
                  </mark>
                ),
              )}
              {isCut && (
                <span class="quiet"> … The rest is not shown here, but the model gets all of it.</span>
              )}
            </dd>
            <dd class="tokens quiet" title={amount(own)}>
              {isRough && '~'}
              {count(own)}
            </dd>
          </div>
        ))}
      </dl>
      <footer class="tally">
        <div class="split" aria-hidden>
          <div style={{ flexGrow: shared }} />
          <div style={{ flexGrow: all - shared }} />
        </div>
        <p>
          <b>{isAtLeast ? `Over ${count(all, 'token')}` : amount(all).replace(/^a/, 'A')}</b>: {count(shared)}{' '}
          shared by all rows (dimmed), and {isAtLeast ? 'the rest' : count(all - shared)} this row's own.{' '}
          <span class={all > (room ?? all) ? 'too-long' : 'quiet'}>
            {room === undefined
              ? "These are estimates, since the model's tokenizer is not on this machine."
              : all > room
                ? `The model has room for ${count(Math.max(0, room))}, so this row will fail.`
                : "The total includes the model's chat template."}
          </span>
        </p>
      </footer>
    </>
  );
}
