name: The prompts against TF-IDF
prompts: [lists.prompty, one-by-one.prompty]
models:
  - HuggingFaceTB/SmolLM3-3B
  - { baseline: tfidf }
  # The published model, which needs a Hugging Face token.
  # - { id: meta-llama/Llama-3.3-70B-Instruct, url: https://router.huggingface.co/v1, requestsPerMinute: 30 }
