"""The environments of `scripts/side-env`, for packages that conflict with the locked ones."""

import subprocess

from tests.dagster.processes import ROOT


def side_python(name):
    subprocess.run([ROOT / "scripts" / "side-env", name], check=True)
    return ROOT / f".venv-{name}" / "bin" / "python"
