name: Greedy against a vote
prompts: [direct.prompty]
data: { limit: 100 }
vary:
  answer.samples: [1, 5]
