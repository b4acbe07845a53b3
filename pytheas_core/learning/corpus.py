"""A labelled corpus: a folder of CSV files, each beside a JSON file of the form that `pytheas discover` prints."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from pytheas_core.errors import PytheasError
from pytheas_core.model import Layout


@dataclass(frozen=True)
class LabelledFile:
    """A file of the corpus, and its true layouts."""

    path: Path
    # Files of one group share a template, so they must all be in the same fold.
    group: str
    layouts: tuple[Layout, ...]

    @property
    def source(self) -> str:
        """The name of the file's folder, which says where it came from."""
        return self.path.parent.name


class _BodyLabels(BaseModel):
    first: int
    last: int


class _TableLabels(BaseModel):
    context: tuple[int, ...] = ()
    header: tuple[int, ...] = ()
    body: _BodyLabels
    subheaders: tuple[int, ...] = ()
    footnotes: tuple[int, ...] = ()
    skipped: tuple[int, ...] = ()
    columns: tuple[int, int] | None = None

    def layout(self) -> Layout:
        """Return these labels as a layout."""
        return Layout(**self.model_dump(exclude={"body"}), **self.body.model_dump())


class _FileLabels(BaseModel):
    group: str = ""
    tables: list[_TableLabels]


def load_corpus(folder: Path) -> list[LabelledFile]:
    """Return every labelled file in or under a folder, in the order of their paths."""
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() == ".csv")
    files = [_load(path) for path in paths if path.with_suffix(".json").is_file()]
    if not files:
        raise PytheasError(
            f"{folder} has no labelled files. Put NAME.json, as `pytheas discover --json` prints it, beside NAME.csv."
        )
    return files


def assign_folds(groups: Sequence[str], count: int) -> list[int]:
    """Return the fold of each file, from 0, given its group. Large groups are placed first, to keep the folds even."""
    sizes = [0] * count
    fold_of = {}
    for group, size in Counter(groups).most_common():
        fold_of[group] = sizes.index(min(sizes))
        sizes[fold_of[group]] += size
    return [fold_of[group] for group in groups]


def _load(path: Path) -> LabelledFile:
    label_path = path.with_suffix(".json")
    try:
        labels = _FileLabels.model_validate_json(label_path.read_bytes())
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the file"
        raise PytheasError(
            f"{label_path}: {where}: {problem['msg']}. Labels have the form that `pytheas discover --json` prints."
        ) from error
    return LabelledFile(path, labels.group or str(path), tuple(table.layout() for table in labels.tables))
