import { percent, shortRatio } from '../src/core/format';
import type { AnswerDetails as Details } from '../src/core/runs/answerDetails';
import { Explained } from './Explained';
import { explanations } from './explanations';
import { Replies } from './Replies';

export function AnswerDetails({ details }: { details: Details }) {
  const { reasoning, replies, probabilities, expectedGrade, labelMass, failure } = details;
  return (
    <>
      {failure && <p class="notice error">{failure}</p>}
      {reasoning && (
        <>
          <h3>Reasoning</h3>
          <dl class="scrolls replies" tabIndex={0} aria-label="Reasoning">
            <div>
              <dt />
              <dd dir="auto">
                {reasoning.text}
                {reasoning.isCutOff && <span class="remark">cut off by answer.reason</span>}
              </dd>
            </div>
          </dl>
        </>
      )}
      {replies.length > 0 && <Replies replies={replies} />}
      {probabilities.length > 0 && (
        <>
          <h3>Probabilities{replies.length > 0 && ", from the answer's first token"}</h3>
          <div class="scrolls">
            <table class="bars" aria-label="Probabilities">
              {probabilities.map(({ label, probability, isGold }) => (
                <tr>
                  <th scope="row">
                    <bdi>{label}</bdi>
                    {isGold && <span class="quiet"> (gold)</span>}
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
          {expectedGrade !== undefined && <div class="quiet">Expected grade {shortRatio(expectedGrade)}</div>}
          {labelMass !== null && (
            <Explained class="quiet" explanation={explanations.labelMass}>
              Label mass {percent(labelMass)}
            </Explained>
          )}
        </>
      )}
    </>
  );
}
