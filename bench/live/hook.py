"""A coding agent's prompt hook, from the start of its process to its exit, with the embedder and without."""

import json
import statistics
import subprocess
from pathlib import Path

from driver import Config, Home
from speed.measure import Figures, milliseconds

from .history import History

HOOKS = 60


def measure(binary: Path, folder: Path, config: Config, history: History) -> Figures:
    project = folder / "project"
    project.mkdir()
    commands = {}
    for name, chosen in (("embedder", config), ("no_model", {})):
        (folder / name).mkdir()
        home = Home(binary, folder / name)
        home.run(chosen, "--project", str(project), "import", str(history.export))
        home.run(chosen, "maintain")
        commands[name] = home.command(chosen)

    def hook(name: str, number: int) -> float:
        event = {"session_id": str(number), "cwd": str(project), "prompt": history.prompts[number]}
        command = [*commands[name], "hook", "UserPromptSubmit", "--from", "claude-code"]
        outcomes = []
        taken = milliseconds(
            lambda: outcomes.append(subprocess.run(command, input=json.dumps(event).encode(), capture_output=True))
        )
        # A hook exits with 0 whatever happens, and tells of a failure on standard error.
        if outcomes[0].stderr:
            raise SystemExit(f"a hook failed, so the figures would mislead: {outcomes[0].stderr.decode()}")
        return taken

    # They take turns, so that both meet the same noise.
    rounds = [{name: hook(name, number) for name in commands} for number in range(HOOKS)]
    return {name: statistics.median(times[name] for times in rounds) for name in commands}
