"""Compares ledge's multiply-accumulates for config.json files with PyTorch's count of the same forward pass.

It needs torch and transformers. Each model is cut to two blocks, and shrunk where it has experts, so that it can run.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.utils.flop_counter import FlopCounterMode

ENCODERS = {"bert", "vit"}
# New and cached tokens. The last is past the window that `cut` gives a model that has one.
DECODER_SIZES = [(128, 0), (37, 0), (1, 50), (21, 100)]
WINDOW = 64


def cut(path: Path) -> dict[str, Any]:
    config: dict[str, Any] = json.loads(path.read_text())
    config["n_layer" if config["model_type"] == "gpt2" else "num_hidden_layers"] = 2
    config.pop("layer_types", None)
    if config.get("sliding_window"):
        config["sliding_window"] = WINDOW
    if "num_local_experts" in config:
        config.update(hidden_size=256, intermediate_size=384, vocab_size=1000)
    return config


def pytorch_macs(config: dict[str, Any], tokens: int, context: int) -> int:
    kind = config["model_type"]
    settings = transformers.AutoConfig.for_model(**{**config, "dtype": "float32"})
    maker = transformers.AutoModel if kind in ENCODERS else transformers.AutoModelForCausalLM
    # Routing needs values; the rest needs only shapes.
    routes = "num_local_experts" in config
    with torch.device("cpu" if routes else "meta"), torch.no_grad():
        experts = {"experts_implementation": "eager"} if routes else {}
        model = maker.from_config(settings, attn_implementation="eager", **experts).eval()
        inputs = {"input_ids": torch.zeros(1, tokens, dtype=torch.long)}
        if kind == "vit":
            inputs = {"pixel_values": torch.zeros(1, settings.num_channels, settings.image_size, settings.image_size)}
        if context:
            inputs["past_key_values"] = model(torch.zeros(1, context, dtype=torch.long), use_cache=True).past_key_values
        with FlopCounterMode(display=False) as counter:
            model(**inputs)
    # PyTorch works out the rotary angles as a product, where ledge reads a table.
    angles = sum(sum(ops.values()) for name, ops in counter.get_flop_counts().items() if name.endswith("rotary_emb"))
    return int(counter.get_total_flops() - angles) // 2


def ledge_macs(ledge: str, config: dict[str, Any], tokens: int, context: int) -> int:
    kind = config["model_type"]
    dims = [] if kind == "vit" else ["--dim", f"tokens={tokens}"]
    if kind not in ENCODERS:
        dims += ["--dim", f"context={context}"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.json").write_text(json.dumps(config))
        run = subprocess.run([ledge, "estimate", folder, *dims, "--json"], capture_output=True, check=True)
    return int(json.loads(run.stdout)["macs"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", type=Path, nargs="+")
    parser.add_argument("--ledge", default="build/ledge")
    options = parser.parse_args()
    misses = 0
    for path in options.configs:
        config = cut(path)
        for tokens, context in DECODER_SIZES[:1] if config["model_type"] in ENCODERS else DECODER_SIZES:
            theirs = pytorch_macs(config, tokens, context)
            ours = ledge_macs(options.ledge, config, tokens, context)
            print(f"{config['model_type']}, tokens={tokens}, context={context}: PyTorch {theirs}, ledge {ours}")
            misses += ours != theirs
    print(f"{misses} differ")
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
