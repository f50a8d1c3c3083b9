name: One to five examples of each class
prompts: [few-shot.prompty]
data: { limit: 100 }
answer: { maxTokens: null, unparsed: null, calibrate: batch }
vary:
  examples.perLabel: [1, 2, 3, 4, 5]
