"""Score each task of tasks.toml through the command line, beside its peer and its targets."""

import json
import subprocess
import sys
import tempfile
import tomllib

from common import parser


def sociolect(*arguments):
    command = [sys.executable, "-m", "sociolect", *map(str, arguments), "--json", "--quiet"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def run(task, folder, scratch, extra, made):
    """The result of ``evaluate``. Tasks that differ only in how they predict share a model."""
    where = [part for key, value in task.get("where", {}).items() for part in ("--where", f"{key}={value}")]
    training = [
        "--target",
        task["target"],
        "--per",
        task["per"],
        "--recipe",
        task.get("recipe", "auto"),
        *extra,
    ]
    judging = [*task.get("flags", []), *(["--unseen", task["unseen"]] if "unseen" in task else [])]
    if "folds" in task:
        label = ["--label", task["rank"]] if "rank" in task else []
        arguments = folder / "all.jsonl.gz", "--folds", task["folds"], *training, *label
    else:
        key = (*(folder / f"{part}.jsonl.gz" for part in task["train"]), *where, *training)
        if key not in made:
            made[key] = f"{scratch}/{len(made)}.sociolect"
            sociolect("train", *key, "-o", made[key])
        arguments = folder / f"{task['test']}.jsonl.gz", "--model", made[key], *where, *judging
    if arguments not in made:
        made[arguments] = sociolect("evaluate", *arguments)
    return made[arguments]


def main():
    arguments = parser(__doc__ + " Other options, such as --mask-content, go to training.")
    arguments.add_argument("--task", action="append", help="a task or an area; all by default")
    given, extra = arguments.parse_known_args()
    made = {}
    print("| Task | Measure | sociolect | Calibration error | scikit-learn | Must | Aim |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, task in tomllib.loads((given.data / "tasks.toml").read_text()).items():
            if not given.task or {name, task["area"]} & set(given.task):
                result = run(task, given.data / task["folder"], scratch, extra, made)
                score = 100 * result[task["metric"].replace("multilabel", "macro")]
                cells = (
                    name,
                    task["metric"],
                    f"{score:.2f}",
                    f"{result['calibration_error'] or float('nan'):.3f}",
                )
                print(
                    "|",
                    " | ".join(map(str, (*cells, task["peer"], task["must"], task["aim"]))),
                    "|",
                    flush=True,
                )


if __name__ == "__main__":
    main()
