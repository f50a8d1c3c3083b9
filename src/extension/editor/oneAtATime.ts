/** Makes `work` run one at a time. Calls that come meanwhile are answered by one more run, after it. */
export function oneAtATime(work: () => Promise<unknown>): () => void {
  let state: 'idle' | 'busy' | 'again' = 'idle';
  const start = () => {
    state = 'busy';
    void work().finally(() => {
      if (state === 'again') start();
      else state = 'idle';
    });
  };
  return () => {
    if (state === 'idle') start();
    else state = 'again';
  };
}
