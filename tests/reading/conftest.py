import pytest

from pytheas_core.errors import Refused
from pytheas_core.model import NO_HINTS
from pytheas_core.reading import read_grids


@pytest.fixture(scope="session")
def grids_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("reading") / "drop.csv"

    def read(content, hints=NO_HINTS):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_grids(path, hints)

    return read


@pytest.fixture(scope="session")
def grid_of(grids_of):
    def read(content, hints=NO_HINTS):
        (grid,) = grids_of(content, hints)
        return grid

    return read


@pytest.fixture(scope="session")
def refusal_of(grids_of):
    def read(content, hints=NO_HINTS):
        with pytest.raises(Refused) as caught:
            grids_of(content, hints)
        return caught.value

    return read
