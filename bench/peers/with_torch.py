"""Scores prompts with PyTorch at its best: the shared prefix cached, rows in batches, and the head on last tokens only.

Usage: with_torch.py FOLDER JOB_JSON DEVICE WAY...      where a WAY is bfloat16, float32 or int8

The job has `prompts` and `answers` as token ids. It gives first tokens only, which is less work than Assay's whole answers.
For each way, a few rows choose the size of a batch. It prints the fastest way's figures.
"""
import copy, json, os, sys, time
import torch
from transformers import AutoModelForCausalLM

folder, job_file, device, *ways = sys.argv[1:]
job = json.load(open(job_file))
prompts, answers = job["prompts"], job["answers"]
shared = min(len(os.path.commonprefix(prompts)), min(map(len, prompts)) - 1)
batch_sizes = [16, 64, 128] if device == "cuda" else [1, 4, 8]


def load(way):
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=getattr(torch, way.replace("int8", "float32"))).to(device)
    if way == "int8":
        model = torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, dtype=torch.qint8, inplace=True)
    return model.eval()


def prefix_of(model):
    return model.model(torch.tensor([prompts[0][:shared]], device=device)).past_key_values


def score(model, prefix, rows, size):
    """Rows of a like length go together. Padding comes last, where no token attends to it."""
    order = sorted(range(len(rows)), key=lambda i: len(rows[i]))
    scores = [None] * len(rows)
    for start in range(0, len(order), size):
        batch = order[start : start + size]
        tails = [rows[i][shared:] for i in batch]
        ids = torch.tensor([tail + [0] * (len(tails[-1]) - len(tail)) for tail in tails], device=device)
        cache = copy.deepcopy(prefix)
        cache.batch_repeat_interleave(len(batch))
        states = model.model(ids, past_key_values=cache).last_hidden_state
        last = states[range(len(batch)), [len(tail) - 1 for tail in tails]]
        for i, row in zip(batch, model.lm_head(last).float().log_softmax(-1)[:, answers].tolist()):
            scores[i] = row
    return scores


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


results = []
with torch.inference_mode():
    for way in ways:
        model = load(way)
        prefix = prefix_of(model)
        few = prompts[: 2 * batch_sizes[-1]]
        score(model, prefix, few[:2], 2)
        size = min(batch_sizes, key=lambda size: timed(lambda: score(model, prefix, few, size))[1])
        scores, seconds = timed(lambda: score(model, prefix_of(model), prompts, size))
        results.append({"way": way, "batch": size, "seconds": seconds, "scores": scores})
        del model, prefix
print(json.dumps(min(results, key=lambda result: result["seconds"])))
