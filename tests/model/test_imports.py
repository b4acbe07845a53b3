import subprocess
import sys


def test_the_model_imports_neither_arrow_nor_numpy():
    script = "import sys, pytheas_core.model; print({'numpy', 'pyarrow'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
