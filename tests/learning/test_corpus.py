import json
from pathlib import Path

import pytest

from pytheas_core.errors import PytheasError
from pytheas_core.learning.corpus import LabelledFile, assign_folds, load_corpus
from pytheas_core.model import Layout


def label(path, labels):
    path.parent.mkdir(exist_ok=True)
    path.write_text("a,b\n1,2\n")
    path.with_suffix(".json").write_text(json.dumps(labels))


def test_files_are_loaded_with_their_labels(tmp_path):
    table = {"header": [1], "body": {"first": 2, "last": 2}, "confidence": 0.9}
    label(tmp_path / "shop" / "a.csv", {"group": "g", "tables": [table]})
    label(tmp_path / "shop" / "b.CSV", {"tables": []})
    (tmp_path / "unlabelled.csv").touch()
    first, second = load_corpus(tmp_path)
    assert (first.source, first.group, first.layouts) == ("shop", "g", (Layout(header=(1,), first=2, last=2),))
    assert second.layouts == () and second.group not in ("", "g")


def test_a_bad_label_is_named(tmp_path):
    label(tmp_path / "a.csv", {"tables": [{"body": {"first": 2}}]})
    with pytest.raises(PytheasError, match=r"a\.json: tables\.0\.body\.last"):
        load_corpus(tmp_path)


def test_a_folder_without_labels_is_an_error(tmp_path):
    with pytest.raises(PytheasError, match="no labelled files"):
        load_corpus(tmp_path)


def test_folds_keep_groups_whole_and_sizes_even():
    files = [LabelledFile(Path("f.csv"), group, ()) for group in "abacad"]
    assert assign_folds([file.group for file in files], 2) == [0, 1, 0, 1, 0, 1]
