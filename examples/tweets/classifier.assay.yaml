name: A classifier against a prompt
prompts: [sentiment.prompty]
models:
  - distilbert/distilbert-base-uncased-finetuned-sst-2-english
  - HuggingFaceTB/SmolLM3-3B
  # The published classifier knows neutral too, so with it, remove the two settings below.
  # - cardiffnlp/twitter-roberta-base-sentiment-latest
data: { where: { Sentiment: [positive, negative] } }
labels: [positive, negative]
