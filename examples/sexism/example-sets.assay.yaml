name: Fixed examples against examples drawn anew
prompts: [few-shot.prompty]
data: { limit: 50 }
answer: { maxTokens: null, unparsed: null, calibrate: batch }
vary:
  examples.pick: [fixed, random]
  examples.seed: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
