"""What discovery has learned, and the file that holds it.

The file is NumPy's .npz: a zip of plain arrays, one of which is JSON. Loading it runs no code.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile

import numpy as np

from pytheas_core.discovery.decoder.decode import Decoder
from pytheas_core.discovery.paper.confidence import Weights
from pytheas_core.errors import PytheasError

Method = Literal["decoder", "paper"]

SHIPPED = Path(__file__).with_name("model.npz")
# Names the features, the network and the signs of confidence that a model was trained with. Each format adds features
# and signs after those of the one before, which keep their meaning, and a model takes as many as it has weights for.
FORMAT = 2


@dataclass(frozen=True)
class Model:
    weights: Weights
    decoder: Decoder
    # How often a file that `plain_layout` takes is as plain as it looks. At 0, the decoder sees every file.
    plain_confidence: float = 0
    method: Method = "decoder"
    # How the model came about, for people: the seed, the number of files.
    history: Mapping[str, Any] = field(default_factory=dict)


def load_model(path: Path | None = None, method: Method = "decoder") -> Model:
    """The shipped model, or the one in a file. A file is read again only once it has changed."""
    path = path or SHIPPED
    try:
        return _load(path, path.stat().st_mtime_ns, method)
    except OSError as error:
        raise PytheasError(f"Cannot read the model {path}: {error.strerror}.") from error
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise PytheasError(f"{path} is not a Pytheas model. Use a file that `pytheas train` wrote.") from error


@lru_cache(maxsize=8)
def _load(path: Path, changed: int, method: Method) -> Model:
    with np.load(path, allow_pickle=False) as arrays:
        about = json.loads(arrays["about"].tobytes())
        if about["format"] > FORMAT:
            raise PytheasError(f"{path} is a model from a later version of Pytheas. Upgrade, or train it again.")
        networks = {name: arrays[name].astype(np.float32) for name in arrays if name != "about"}
    decoder = Decoder(networks, tuple(about["calibration"]))
    return Model(Weights(about["rule_weights"]), decoder, about.get("plain_confidence", 0), method, about["history"])


def save_model(model: Model, path: Path) -> None:
    about = {
        "format": FORMAT,
        "history": model.history,
        "calibration": model.decoder.calibration,
        "plain_confidence": model.plain_confidence,
        "rule_weights": model.weights.by_name,
    }
    arrays: dict[str, Any] = {name: weights.astype(np.float16) for name, weights in model.decoder.networks.items()}
    # A reader never sees half a file.
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as file:
        np.savez(file, about=np.frombuffer(json.dumps(about).encode(), np.uint8), **arrays)
    partial.replace(path)
