"""Evaluates three times: unbroken, killing one replica mid-run, and killing both. It checks that the runs agree."""

import argparse
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import deployment
import ray

EXAMPLES = Path(__file__).resolve().parent.parent
ANSWERS_BEFORE_KILL = 10

# Replicas get the deployment's code from this process, so they need not be able to import it.
ray.cloudpickle.register_pickle_by_value(deployment)


def events_in(log: Path) -> Counter:
    """How often each replica, by its process id, began a request or answered one."""
    return Counter(tuple(line.split()) for line in log.read_text().splitlines())


def answers_in(events: Counter) -> list[int]:
    return [amount for (_, event), amount in events.items() if event == "answered"]


def under_way(events: Counter, pid: str) -> int:
    return events[pid, "began"] - events[pid, "answered"]


def kill_busy_replicas(amount: int, log: Path, evaluation: subprocess.Popen) -> list[str]:
    while evaluation.poll() is None:
        events = events_in(log)
        busy = [pid for pid in {pid for pid, _ in events} if under_way(events, pid)]
        if len(busy) >= amount and sum(answers_in(events)) >= ANSWERS_BEFORE_KILL:
            for pid in busy[:amount]:
                os.kill(int(pid), signal.SIGKILL)
            return busy[:amount]
        time.sleep(0.02)
    sys.exit("The evaluation ended before a replica could be killed. Its messages are above.")


def evaluate(assay: list[str], url: str, log: Path, kills: int) -> dict:
    log.write_text("")
    rows_file = log.with_name(f"rows-{kills}.jsonl")
    flags = ["--set", f"model.url={url}", "--no-cache", "--json", "--rows", str(rows_file)]
    command = [*assay, "eval", "ray/served.prompty", *flags]
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=log.parent) as process:
        killed = kill_busy_replicas(kills, log, process) if kills else []
        output = process.communicate()[0]
    if process.returncode:
        sys.exit(f"assay eval exited with {process.returncode}. Its messages are above.")
    run, events = json.loads(output)["runs"][0], events_in(log)
    print(f"Replicas killed: {kills}, with {sum(under_way(events, pid) for pid in killed)} requests under way")
    print(f"  {run['rows']} rows in {time.monotonic() - start:.0f} s, with an accuracy of {run['accuracy']:.1%}")
    print(f"  Answers from each replica: {answers_in(events)}", flush=True)
    return {**run, "lines": [json.loads(line) for line in rows_file.read_text().splitlines()]}


def checks_of(unbroken: dict, broken: dict) -> dict[str, bool]:
    def column(run: dict, name: str) -> list:
        return [row[name] for row in run["lines"]]

    ids = column(broken, "id")
    return {
        "No row is lost": ids == column(unbroken, "id"),
        "No row is doubled": len(set(ids)) == len(ids) == broken["rows"],
        "No row failed": broken["failed"] == unbroken["failed"] == 0,
        "Every reply is the same": column(broken, "output") == column(unbroken, "output"),
        "Every label is the same": column(broken, "predicted") == column(unbroken, "predicted"),
        "The requests and tokens are counted once": broken["usage"] == unbroken["usage"],
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assay", default="assay", help="the command that runs Assay")
    assay = shlex.split(parser.parse_args().assay)
    with tempfile.TemporaryDirectory() as folder:
        # On a copy, so that no run is stored among the examples.
        for name in ["ray", "tickets"]:
            shutil.copytree(EXAMPLES / name, Path(folder, name), ignore=shutil.ignore_patterns(".*"))
        log = Path(folder, "requests.log")
        with deployment.deployed(log=str(log)) as url:
            unbroken, verdicts = evaluate(assay, url, log, kills=0), []
            for kills in [1, 2]:
                deployment.wait_for_replicas()
                for claim, holds in checks_of(unbroken, evaluate(assay, url, log, kills)).items():
                    print(f"  {claim}: {'yes' if holds else 'NO'}", flush=True)
                    verdicts.append(holds)
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
