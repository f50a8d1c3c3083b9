import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { percent } from '../src/core/format';
import type { RowDetails as Details } from '../src/core/results/page';
import type { Message } from '../src/core/template/messages';
import { Examples } from './Examples';
import { Explained } from './Explained';
import { explanations } from './explanations';
import { Replies } from './Replies';

export function RowDetails({
  details,
  gold,
  examplesFile,
  children,
}: {
  children: ComponentChildren;
  details: Details;
  gold: string;
  examplesFile?: string;
}) {
  const { replies, probabilities, labelMass, messages, examples, cells, failure } = details;
  return (
    <div class="details">
      {children}
      {failure && <p class="notice error">{failure}</p>}
      {replies.length > 0 && <Replies replies={replies} />}
      {probabilities.length > 0 && (
        <>
          <h3>Probabilities{replies.length > 0 && ", from the answer's first token"}</h3>
          <div class="scrolls">
            <table class="bars" aria-label="Probabilities">
              {probabilities.map(({ label, probability }) => (
                <tr>
                  <th scope="row">
                    <bdi>{label}</bdi>
                    {label === gold && <span class="quiet"> (gold)</span>}
                  </th>
                  <td class="track">
                    <div style={{ width: `${100 * probability}%` }} />
                  </td>
                  {/* Zero is an answer too unlikely to finish, or one that a server did not list. Neither is impossible. */}
                  <td>{percent(probability || (replies.length ? null : Number.MIN_VALUE))}</td>
                </tr>
              ))}
            </table>
          </div>
          <Explained class="quiet" explanation={explanations.labelMass}>
            Label mass {percent(labelMass)}
          </Explained>
        </>
      )}
      {messages.length > 0 && <Messages messages={messages} />}
      {examplesFile && examples.length > 0 && (
        <>
          <h3>Examples</h3>
          <Examples examples={examples} file={examplesFile} />
        </>
      )}
      <h3>Cells</h3>
      <dl class="scrolls">
        {cells.map(({ column, value }) => (
          <div>
            <dt>{column}</dt>
            <dd dir="auto">{value}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

function Messages({ messages }: { messages: Message[] }) {
  const list = useRef<HTMLDListElement>(null);
  // The row's own text comes last, below any examples.
  useLayoutEffect(() => list.current?.scrollTo(0, list.current.scrollHeight), []);
  return (
    <>
      <h3>Messages ({messages.length})</h3>
      <dl class="scrolls messages" ref={list} tabIndex={0} aria-label="Messages">
        {messages.map(({ role, content }) => (
          <div>
            <dt>{role}</dt>
            <dd dir="auto">{content}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}
