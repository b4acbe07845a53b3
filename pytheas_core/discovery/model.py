"""What discovery has learned, and the file that holds it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from pytheas_core.discovery.paper.confidence import Weights, shipped_weights

Method = Literal["decoder", "paper"]


@dataclass(frozen=True)
class Model:
    weights: Weights
    method: Method = "decoder"


@cache
def load_model(path: Path | None = None, method: Method = "decoder") -> Model:
    return Model(shipped_weights(), method)
