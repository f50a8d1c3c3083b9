name: The same prompts, scored and calibrated
prompts: [zero-shot.prompty, few-shot.prompty, rules.prompty]
# A small model says NO to every post. Its probabilities still tell them apart, once that lean is divided out.
answer: { maxTokens: null, unparsed: null, calibrate: batch }
