"""A chat loop with memory: it recalls before each reply, and captures after it.

Run `python agent.py`, and type. `mymem` must be on the PATH. OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL name any
chat model with OpenAI's API.
"""

import itertools
import json
import os
import subprocess
import sys
import urllib.request
import uuid
from typing import Any

CALLER = {"agent": "main", "session": str(uuid.uuid4())}
mymem = subprocess.Popen(["mymem", "rpc"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
request_ids = itertools.count()


def call(method: str, **args: object) -> Any:
    """Calls MyMem over JSON-RPC. A memory fault is reported, and the chat goes on."""
    assert mymem.stdin and mymem.stdout
    request = {"jsonrpc": "2.0", "id": next(request_ids), "method": method, "params": {"caller": CALLER, "args": args}}
    try:
        print(json.dumps(request), file=mymem.stdin, flush=True)
        response = json.loads(mymem.stdout.readline())
    except (OSError, ValueError):
        response = {"error": {"message": "it has stopped"}}
    if "error" in response:
        print(f"mymem: {response['error']['message']}", file=sys.stderr)
    return response.get("result", {})


def complete(messages: list[dict[str, str]]) -> str:
    """Asks the chat model."""
    request = urllib.request.Request(
        os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1") + "/chat/completions",
        json.dumps({"model": os.environ["OPENAI_MODEL"], "messages": messages}).encode(),
        {"content-type": "application/json", "authorization": f"Bearer {os.environ.get('OPENAI_API_KEY', '')}"},
    )
    with urllib.request.urlopen(request) as response:
        return str(json.load(response)["choices"][0]["message"]["content"])


history: list[dict[str, str]] = []
for prompt in filter(None, map(str.strip, sys.stdin)):
    # Recall. The context is for this request alone, so it stays out of the history.
    context = call("hook.prompt-build", prompt=prompt, messages=history[-6:]).get("context", "")
    earlier = [{"role": message["role"], "content": message["text"]} for message in history]
    reply = complete([*earlier, {"role": "user", "content": f"{context}\n\n{prompt}".strip()}])
    print(reply, flush=True)

    # Capture.
    turn = [{"role": "user", "text": prompt}, {"role": "assistant", "text": reply}]
    call("hook.turn-end", messages=turn, success=True)
    history += turn

# The conversation is over: reflect on it, and finish the waiting work.
call("hook.reset", reason="new")
call("maintain")
mymem.communicate()
