"""Give the provider the main package's version and dependencies, with Airflow in Dagster's place."""

import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface

# Earlier releases pin older versions of Starlette and SQLAlchemy.
_AIRFLOW = "apache-airflow>=3.2,<4"


class MainPackage(MetadataHookInterface):
    """Reads the main pyproject.toml."""

    def update(self, metadata: dict[str, Any]) -> None:
        """Fill in the fields that are marked as dynamic."""
        main = tomllib.loads((Path(self.root).parent / "pyproject.toml").read_text("utf-8"))["project"]
        metadata.update({name: main[name] for name in ("version", "requires-python", "scripts")})
        metadata["dependencies"] = [_AIRFLOW, *_without_dagster(main["dependencies"])]
        metadata["optional-dependencies"] = {
            extra: needs for extra, needs in main["optional-dependencies"].items() if needs == _without_dagster(needs)
        }


def _without_dagster(requirements: list[str]) -> list[str]:
    # Only Dagster needs the upper limit on SQLAlchemy.
    kept = [each for each in requirements if not each.startswith("dagster")]
    return [each.partition(",<")[0] if each.startswith("sqlalchemy") else each for each in kept]
