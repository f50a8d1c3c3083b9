import { unparsedReasons } from '../src/core/replies/statement';
import type { ReplyView } from '../src/core/runs/answerDetails';

/** Each reply as it was given, with the part that was read marked. */
export function Replies({ replies }: { replies: ReplyView[] }) {
  return (
    <>
      <h3>{replies.length > 1 ? `Replies (${replies.length})` : 'Reply'}</h3>
      <dl class="scrolls replies" tabIndex={0} aria-label="Replies">
        {replies.map(({ text, found, reason, thinking, isCutOff }) => (
          <div>
            <dt>
              <bdi>{found?.label ?? 'unparsed'}</bdi>
            </dt>
            <dd dir="auto">
              {thinking && <span class="quiet">{`${thinking}\n\n`}</span>}
              {text.slice(0, found?.start)}
              {found && <mark>{text.slice(found.start, found.end)}</mark>}
              {found && text.slice(found.end)}
              {reason && reason !== 'cutOff' && <span class="remark">{unparsedReasons[reason]}</span>}
              {isCutOff && <span class="remark">cut off by answer.maxTokens</span>}
            </dd>
          </div>
        ))}
      </dl>
    </>
  );
}
