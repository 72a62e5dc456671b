"""Embedding throughput beside ONNX Runtime, on a model that is published for both."""

import os
import re
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from speed.measure import Figures, milliseconds
from speed.workload import Vectors, unit
from tokenizers import Tokenizer, Truncation

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ONNX_MODEL = "Xenova/all-MiniLM-L6-v2"
INT8, FLOAT = "onnx/model_quantized.onnx", "onnx/model.onnx"
MAX_TOKENS = 256
ROUNDS = 5
CORES = os.cpu_count() or 1


class Onnx:
    def __init__(self, weights: str, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self.session = onnxruntime.InferenceSession(hf_hub_download(ONNX_MODEL, weights), options)
        self.tokenizer = Tokenizer.from_file(hf_hub_download(ONNX_MODEL, "tokenizer.json")).compile()

    def tokens(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, padding=None, truncation=Truncation(MAX_TOKENS)).ids)

    def run(self, batch: list[list[int]]) -> Vectors:
        """Mean pooling over a batch that is padded to its longest text."""
        ids = np.zeros((len(batch), max(map(len, batch))), np.int64)
        for row, tokens in zip(ids, batch, strict=True):
            row[: len(tokens)] = tokens
        mask = (ids > 0).astype(np.int64)
        states = self.session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        return unit(np.einsum("btd,bt->bd", states, mask.astype(np.float32)))

    def embed(self, texts: list[str], batch_size: int, callers: int) -> Vectors:
        """Texts are batched by length, so that little is padded."""
        tokens = [self.tokens(text) for text in texts]
        order = np.argsort([len(row) for row in tokens])
        batches = [[tokens[n] for n in order[start : start + batch_size]] for start in range(0, len(texts), batch_size)]
        with ThreadPoolExecutor(callers) as pool:
            return np.vstack(list(pool.map(self.run, batches)))[np.argsort(order)]


def onnx_rate(texts: list[str], threads: int, batch_size: int) -> float:
    """Texts a second on all cores: each call has `threads`, and as many calls as fit run at once."""
    model, callers = Onnx(INT8, threads), CORES // threads
    model.embed(texts[:32], batch_size, callers)
    return 1000 * len(texts) / milliseconds(lambda: model.embed(texts, batch_size, callers))


def own(example: Path, texts: list[str], *model: str) -> tuple[float, Vectors]:
    """Texts a second, and their vectors, from models/examples/measure.rs."""
    given = "".join(f"{text}\n" for text in texts)
    done = subprocess.run([example, *model], input=given, capture_output=True, encoding="utf-8", check=True)
    rate = re.findall(r"(\d+) per second", done.stderr)[0]
    return float(rate), np.loadtxt([line.strip("[]") for line in done.stdout.splitlines()], np.float32, delimiter=",")


def measure(example: Path, texts: list[str]) -> Figures:
    """ONNX Runtime gets the best of several settings. `cosine` compares each engine's vectors with 32-bit ones."""
    settings = [(threads, batch_size) for threads in {1, CORES} for batch_size in (1, 8, 32)]
    best = max(settings, key=lambda setting: onnx_rate(texts, *setting))
    # They take turns, so that both meet the same noise.
    rounds = [(*own(example, texts, MODEL), onnx_rate(texts, *best)) for _ in range(ROUNDS)]
    rate = statistics.median(rate for rate, _, _ in rounds)
    peer = statistics.median(rate for _, _, rate in rounds)
    vectors = rounds[0][1]
    some = texts[:200]
    exact, rounded = (Onnx(weights, CORES).embed(some, 1, 1) for weights in (FLOAT, INT8))
    cosine, peer_cosine = (float((exact * found[: len(some)]).sum(1).mean()) for found in (vectors, rounded))
    default, _ = own(example, texts)
    return {"rate": rate, "peer": peer, "cosine": cosine, "peer_cosine": peer_cosine, "default": default}
