"""Every sh and python block of the manual runs, page by page, in a copy of the demo's folder."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from sociolect.cli.app import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with pytest.raises(SystemExit, match="0"):
        main(["demo", "-o", str(folder), "--quiet"])
    shutil.copytree(ROOT / "docs" / "examples", folder / "examples")
    return folder


def run_shell(block, cli):
    """Plain commands run in this process, which saves a second of imports each."""
    lines = [line for line in block.replace("\\\n", " ").splitlines() if line.strip() and line[0] != "#"]
    if not all(line.startswith("sociolect ") and not re.search(r"[|<>*$]", line) for line in lines):
        done = subprocess.run(["bash", "-euo", "pipefail", "-c", block], capture_output=True, text=True)
        assert done.returncode == 0, f"{block}\n{done.stderr}"
        return
    for line in lines:
        outcome = cli(*shlex.split(line, comments=True)[1:])
        assert outcome.status == 0, f"{line}\n{outcome.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_run(page, demo_folder, cli, tmp_path):
    shutil.copytree(demo_folder, tmp_path, dirs_exist_ok=True)
    names = {}
    for language, block in re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if language == "sh":
            run_shell(block, cli)
        else:
            exec(compile(block, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], anchor
