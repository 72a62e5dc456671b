"""The CPU time of a cold `./x build`, of the latest commit and of release 1.0."""

import os
import subprocess
from pathlib import Path

from speed.measure import Figures, say

ROOT = Path(__file__).parents[2]
RELEASE = "a91ef47"


def start(folder: Path, commit: str) -> "subprocess.Popen[bytes]":
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", "--detach", commit], cwd=folder, check=True)
    # The clone uses the same toolchain.
    (folder / ".tools").symlink_to(ROOT / ".tools")
    environment = {name: value for name, value in os.environ.items() if name != "CARGO_TARGET_DIR"}
    return subprocess.Popen(["./x", "build"], cwd=folder, env=environment | {"CARGO_TERM_QUIET": "true"})


def cpu_seconds(build: "subprocess.Popen[bytes]") -> float:
    _, status, usage = os.wait4(build.pid, 0)
    if status:
        raise SystemExit("a cold build failed")
    return usage.ru_utime + usage.ru_stime


def measure(folder: Path) -> Figures:
    """They run side by side, so that both meet the same noise."""
    say("two cold builds")
    builds = {"own": start(folder / "latest", "HEAD"), "release": start(folder / "release", RELEASE)}
    return {name: cpu_seconds(build) for name, build in builds.items()}
