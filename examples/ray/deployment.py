"""Two Ray Serve replicas that speak OpenAI's chat API in front of a small model, on loopback."""

import argparse
import asyncio
import contextlib
import os
import socket
import tempfile
import time
import uuid
from pathlib import Path

# Ray reads these when it is imported. The second keeps every one of its processes on loopback.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"

import ray
from ray import serve
from starlette.requests import Request
from starlette.responses import JSONResponse

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


def refusal(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": {"message": message}}, status)


def keep_replica_on_loopback() -> None:
    """Each replica opens a port for other deployments on every interface, and Ray has no setting for that."""
    from ray.serve._private import replica

    add_port = replica.add_port_to_grpc_server
    replica.add_port_to_grpc_server = lambda server, _: add_port(server, "127.0.0.1:0")


@serve.deployment(num_replicas=2, max_ongoing_requests=2, ray_actor_options={"num_cpus": 1})
class Chat:
    def __init__(self, folder: str, log: str | None):
        import torch
        from transformers import AutoModelForCausalLM, AutoTokenizer

        keep_replica_on_loopback()
        torch.set_num_threads(1)
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
        self.turn = asyncio.Lock()
        self.log = log

    async def __call__(self, request: Request):
        if request.method != "POST" or request.url.path != "/v1/chat/completions":
            return refusal(404, "Only POST /v1/chat/completions is served.")
        body = await request.json()
        if body.get("model") != MODEL:
            return refusal(404, f"The only model here is {MODEL}.")
        if body.get("temperature", 0) != 0:
            return refusal(400, "Only a temperature of 0 is supported.")
        self.note("began")
        # On a thread, so that the replica still answers Ray's health checks.
        async with self.turn:
            completion = await asyncio.to_thread(self.complete, body["messages"], body.get("max_tokens", 256))
        self.note("answered")
        return completion

    def complete(self, messages: list[dict], max_tokens: int) -> dict:
        prompt = self.tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=True, return_tensors="pt"
        )
        prompt_tokens = prompt["input_ids"].shape[1]
        reply = self.model.generate(**prompt, max_new_tokens=max_tokens, do_sample=False)[0, prompt_tokens:]
        message = {"role": "assistant", "content": self.tokenizer.decode(reply, skip_special_tokens=True)}
        has_ended = reply[-1].item() == self.tokenizer.eos_token_id
        return {
            "id": f"chatcmpl-{uuid.uuid4().hex}",
            "object": "chat.completion",
            "created": int(time.time()),
            "model": MODEL,
            "choices": [{"index": 0, "message": message, "finish_reason": "stop" if has_ended else "length"}],
            "usage": {
                "prompt_tokens": prompt_tokens,
                "completion_tokens": len(reply),
                "total_tokens": prompt_tokens + len(reply),
            },
        }

    def note(self, event: str) -> None:
        if self.log:
            with open(self.log, "a") as file:
                file.write(f"{os.getpid()} {event}\n")


def wait_for_replicas() -> None:
    """Ray replaces a replica that has died, and the new one has to load the model."""
    while serve.status().applications["default"].deployments["Chat"].replica_states.get("RUNNING") != 2:
        time.sleep(1)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def home_for_ray():
    """Even with usage stats off, Ray asks the clouds' metadata services where it runs, unless its home has this file."""
    own = os.environ["HOME"]
    with tempfile.TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: { type: local }\n")
        os.environ["HOME"] = home
        try:
            yield
        finally:
            os.environ["HOME"] = own


@contextlib.contextmanager
def deployed(port: int = 0, log: str | None = None):
    """Gives the URL once both replicas are ready, and stops Ray afterwards. `log` gets a line as a request begins and ends."""
    from huggingface_hub import snapshot_download

    folder = snapshot_download(MODEL, allow_patterns=["config.json", "*_config.json", "tokenizer.json", "*.safetensors"])
    port = port or free_port()
    with home_for_ray():
        try:
            ray.init(address="local", num_cpus=2, include_dashboard=False, log_to_driver=False, object_store_memory=10**8)
            serve.start(http_options={"host": "127.0.0.1", "port": port})
            serve.run(Chat.bind(folder, log))
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            ray.shutdown()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000, help="0 lets the system choose")
    with deployed(parser.parse_args().port) as url, contextlib.suppress(KeyboardInterrupt):
        print(f"Serving {MODEL} at {url}. Ctrl+C stops it.", flush=True)
        while True:
            time.sleep(60)
