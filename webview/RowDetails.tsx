import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Message } from '../src/core/template/messages';
import type { RowDetails as Details } from '../src/core/views/resultsPage';
import { AnswerDetails } from './AnswerDetails';
import { Examples } from './Examples';

export function RowDetails({
  details,
  examplesFile,
  children,
}: {
  children: ComponentChildren;
  details: Details;
  examplesFile?: string;
}) {
  const { messages, examples, cells } = details;
  return (
    <div class="details">
      {children}
      <AnswerDetails details={details} />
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
