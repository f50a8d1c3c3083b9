"""Optimises a classifier on a folder's train.csv and dev.csv, and prints its accuracy on test.csv.

Usage: with_dspy.py FOLDER URL OPTIMISER SECONDS INSTRUCTIONS
"""
import csv, json, sys, time
from typing import Literal
import dspy, optuna
from gepa.utils import TimeoutStopCondition

folder, url, name, seconds, instructions = sys.argv[1:]


def read(part):
    with open(f"{folder}/{part}.csv", encoding="utf8") as file:
        return [dspy.Example(**row).with_inputs("text") for row in csv.DictReader(file)]


class Server(dspy.LM):
    # DSPy cannot know that this server takes a JSON schema.
    supports_response_schema = True
    supported_params = {"response_format"}


def model(**options):
    return Server("openai/peer", model_type="chat", api_base=f"{url}/v1", api_key="none", num_retries=0, **options)


def metric(gold, prediction, trace=None, pred_name=None, pred_trace=None):
    is_right = gold.label == prediction.label
    return dspy.Prediction(score=is_right, feedback=f"The right label is {gold.label}.") if pred_name else is_right


train, dev, test = read("train"), read("dev"), read("test")
labels = tuple(sorted({row.label for row in train}))
dspy.configure_cache(enable_disk_cache=False)
# With a JSON schema, llama.cpp can only reply with a label. Without one, so small a model breaks DSPy's format.
dspy.configure(lm=model(temperature=0, max_tokens=40), adapter=dspy.JSONAdapter(), num_threads=1, max_errors=10**6)
fields = {"text": (str, dspy.InputField()), "label": (Literal[labels], dspy.OutputField())}
program = dspy.Predict(dspy.Signature(fields, instructions))
writer = model(temperature=1, max_tokens=300)
start = time.time()

if name == "MIPROv2":
    # It has no limit on time, so its search gets what its preparation leaves, and one trial at the least.
    optimize = optuna.Study.optimize
    optuna.Study.optimize = lambda study, objective, n_trials: optimize(
        study, objective, n_trials=n_trials, timeout=max(1, float(seconds) - (time.time() - start))
    )
    optimiser = dspy.MIPROv2(metric, prompt_model=writer, auto="light", max_labeled_demos=16)
    program = optimiser.compile(program, trainset=train, valset=dev, program_aware_proposer=False)
else:
    stop = {"stop_callbacks": [TimeoutStopCondition(float(seconds))]}
    optimiser = dspy.GEPA(metric, auto="light", reflection_lm=writer, gepa_kwargs=stop)
    program = optimiser.compile(program, trainset=train, valset=dev)

spent = time.time() - start
# An error stops the benchmark here. DSPy's own evaluation would count it as a wrong label.
right = sum(program(text=row.text).label == row.label for row in test)
print(json.dumps({"accuracy": right / len(test), "seconds": spent}))
