name: Three ways to judge
prompts: [direct.prompty, reasoning.prompty, reference.prompty]
# The published model is microsoft/Phi-3-mini-4k-instruct.
models: [HuggingFaceTB/SmolLM3-3B]
data: { limit: 100 }
