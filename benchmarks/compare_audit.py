"""What `evaluate --audit` and `--group` find in the two native-language corpora."""

import json
import subprocess
import sys

from common import parser

RUNS = {
    "winkens-twitter": ["--folds fold --keep hashtags --audit", "--group topic"],
    "reddit-l2": ["--folds fold --audit", "--group domain"],
}

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--corpus", nargs="+", choices=list(RUNS), default=list(RUNS))
    given = arguments.parse_args()
    for name in given.corpus:
        command = [sys.executable, "-m", "sociolect", "evaluate", given.data / name / "all.jsonl.gz"]
        for flags in RUNS[name]:
            found = json.loads(
                subprocess.check_output([*command, "--target", "l1", "--json", *flags.split()])
            )
            print(f"{name} {flags}: macro F1 {100 * found['macro_f1']:.1f}", flush=True)
            for check in found.get("audit", {}).values():
                print(f"  {check['description']}: {100 * check['macro_f1']:.1f}")
            if tokens := [one["token"] for one in found.get("audit_tokens", [])]:
                print("  give-away tokens:", ", ".join(tokens[:10]))
