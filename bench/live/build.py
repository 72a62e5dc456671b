"""The CPU time of a cold `./x build`, of the latest commit and of release 1.0."""

import os
import resource
import subprocess
from pathlib import Path

from speed.measure import Figures, say

ROOT = Path(__file__).parents[2]
RELEASE = "a91ef47"


def cpu_seconds(folder: Path, commit: str) -> float:
    say(f"a cold build of {commit}")
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", "--detach", commit], cwd=folder, check=True)
    # The clone uses the same toolchain.
    (folder / ".tools").symlink_to(ROOT / ".tools")
    environment = {name: value for name, value in os.environ.items() if name != "CARGO_TARGET_DIR"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(["./x", "build"], cwd=folder, env=environment | {"CARGO_TERM_QUIET": "true"}, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(folder: Path) -> Figures:
    return {"own": cpu_seconds(folder / "latest", "HEAD"), "release": cpu_seconds(folder / "release", RELEASE)}
