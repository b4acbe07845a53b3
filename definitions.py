"""What `dagster dev` serves from the checkout: the example drops, or those that PYTHEAS_DROPS names."""

import os
from pathlib import Path

from pytheas_dagster import pytheas_definitions

defs = pytheas_definitions(os.environ.get("PYTHEAS_DROPS") or Path(__file__).parent / "examples" / "drops")
