"""Slurm's commands for a site with several clusters, whose jobs never start by themselves.

Run as `mock_slurm.py COMMAND ARGUMENTS`. Each job is a JSON file in the folder $MOCK_SLURM, and a
file there named `down-COMMAND` makes that command fail.
"""

import argparse
import json
import os
import sys
from pathlib import Path

COMMANDS = ["sacct", "sacctmgr", "sbatch", "scancel", "scontrol", "sinfo", "squeue", "sshare"]
_FIXED_ANSWERS = {"scontrol": "MinJobAge = 300 sec", "sinfo": "p*"}


def jobs(folder):
    return [json.loads(path.read_text()) for path in sorted(Path(folder).glob("*.json"))]


def save(folder, job):
    draft = Path(folder, f"draft{os.getpid()}")
    draft.write_text(json.dumps(job))
    draft.replace(Path(folder, f"{job['cluster']}-{job['number']}.json"))


def _submit(folder, options):
    asked = (
        options.clusters or os.environ.get("SBATCH_CLUSTERS") or os.environ.get("SLURM_CLUSTERS")
    )
    cluster = os.environ.get("MOCK_SENDS_TO") or (asked or "home").split(",")[-1]
    number = str(101 + sum(job["cluster"] == cluster for job in jobs(folder)))
    save(folder, {"cluster": cluster, "number": number, "name": options.name, "state": "PENDING"})
    if os.environ.get("MOCK_TIMES_OUT"):
        sys.exit("sbatch: error: Socket timed out on send/recv operation")
    answer = os.environ.get("MOCK_ANSWER", "{number};{cluster}" if asked else "{number}")
    print(answer.format(number=number, cluster=cluster))


def main(command, *arguments):
    folder = Path(os.environ["MOCK_SLURM"])
    with (folder / "calls").open("a") as calls:
        print(command, file=calls)
    if (folder / f"down-{command}").exists():
        sys.exit(f"{command}: error: Unable to contact slurm controller")
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("-M", "--clusters", "--cluster")
    parser.add_argument("--name", "--job-name")
    options, rest = parser.parse_known_args(arguments)
    clusters = (options.clusters or os.environ.get("SLURM_CLUSTERS", "home")).split(",")
    chosen = [
        job
        for job in jobs(folder)
        if (job["cluster"] in clusters or clusters == ["all"])
        and options.name in (None, job["name"])
    ]
    if command == "sbatch":
        _submit(folder, options)
    elif command == "scancel":
        for job in (job for job in chosen if job["number"] in rest or not rest):
            save(folder, job | {"state": "CANCELLED"})
    elif command in ("squeue", "sacct"):
        for job in (job for job in chosen if job["state"] != "FORGOTTEN"):
            print(f"{job['number']}|{job['state']}|")
    else:
        print(_FIXED_ANSWERS.get(command, "account"))


if __name__ == "__main__":
    main(*sys.argv[1:])
