name: Three prompts on two models
prompts: [zero-shot.prompty, few-shot.prompty, rules.prompty]
models:
  - HuggingFaceTB/SmolLM2-360M-Instruct
  - HuggingFaceTB/SmolLM2-1.7B-Instruct
  # The published models. The second needs a Hugging Face token.
  # - { id: microsoft/Phi-3-mini-4k-instruct, weights: int4 }
  # - { id: mistralai/Mistral-7B-Instruct-v0.3, weights: int4 }
