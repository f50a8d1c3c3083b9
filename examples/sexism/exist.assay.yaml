name: The same prompts on EXIST
prompts: [zero-shot.prompty, few-shot.prompty, rules.prompty]
data:
  file: data/test.json
  label: labels_task1
  inputs: { text: tweet }
  where: { lang: en }
  clean: [urls, mentions, emoji]
examples:
  from: { file: data/demonstrations.csv, label: label_sexist }
answer: { maxTokens: null, unparsed: null, calibrate: batch }
