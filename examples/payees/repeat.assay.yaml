name: How much the result moves
prompts: [lists.prompty]
answer: { temperature: 0.7 }
vary:
  answer.seed: [0, 1, 2]
