from zipfile import ZipFile

import pytest

from pytheas_core.discovery.model import load_model
from pytheas_core.errors import Refused
from pytheas_core.tables import together
from pytheas_core.tables.interpret import interpret
from pytheas_core.tables.together import interpret_each

TEXTS = {
    "flows.csv": "River flows\n\nriver,flow\nTay,170\nExe,16\nTotal,186\n",
    "empty.csv": "",
    "note.csv": "Nothing was measured this month.\n",
    "rain.csv": ";2021;2022\nNorth;1,5;2,5\nSouth;3,5;4,5\n",
}


@pytest.mark.parametrize("most_bytes", [0, together.MOST_BYTES])
def test_each_file_gets_what_it_would_alone_and_in_order(tmp_path, monkeypatch, most_bytes):
    monkeypatch.setattr(together, "MOST_BYTES", most_bytes)
    with ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, text in TEXTS.items():
            (tmp_path / name).write_text(text)
            archive.writestr(name, text)
    paths = [tmp_path / name for name in (*TEXTS, "all.zip", "missing.csv", *TEXTS)]
    for path, found in zip(paths, interpret_each(paths, load_model()), strict=True):
        if isinstance(found, Refused):
            with pytest.raises(Refused, match=found.message[:20]):
                interpret(path)
        else:
            assert found.reading == interpret(path).reading
