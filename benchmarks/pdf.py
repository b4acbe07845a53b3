"""Measure the PDF reader on a folder of labelled documents.

Each NAME.pdf has a NAME.json beside it: {"tables": [{"page", "bbox", "cells"}]}, as `pytheas discover --cells` prints.
"""

import json
import re
import resource
import subprocess
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, zip_longest
from pathlib import Path
from statistics import fmean
from typing import Any

import click
import cv2
import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from pytheas_core.model import DEFAULT_THRESHOLD
from pytheas_core.reading.pdf import Box, bounding_box, find_fragments, merged_fragments, read_pages

Table = dict[str, Any]

FOLDER = click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
DISCOVER = [str(Path(sys.executable).with_name("pytheas")), "discover", "--cells"]
PEER = """
import sys
from img2table.document import PDF
for path in sys.argv[1:]:
    PDF(path, pdf_text_extraction=True).extract_tables(borderless_tables=True)
"""
SCAN_DPI, MOST_SKEW, NOISE, JPEG_QUALITY = 200, 1.0, 8, 75


@click.group(help=__doc__)
def benchmark() -> None: ...


@benchmark.command()
@FOLDER
def accuracy(folder: Path) -> None:
    """Detection, structure, and how many of the tables that pass the gate have every data cell right."""
    documents = dict(labelled(folder))
    output = subprocess.run([*DISCOVER, *documents], stdout=subprocess.PIPE, text=True, check=False).stdout
    located, relations, passed = Counter[str](), [], []
    for line in map(json.loads, output.splitlines()):
        true, found = documents[Path(line["file"])], line.get("tables", [])
        pairs = paired(true, found)
        located.update(right=sum(overlap(*pair) >= 0.7 for pair in pairs), found=len(found), true=len(true))
        right = sum((neighbours(one) & neighbours(other)).total() for one, other in pairs)
        relations.append((right, *(sum(neighbours(table).total() for table in some) for some in (found, true))))
        sound = [table for label, table in pairs if has_right_data(table, label)]
        passed += [table in sound for table in found if table["confidence"] >= DEFAULT_THRESHOLD]
    report("detection", located["right"] / located["found"], located["right"] / located["true"])
    precision = fmean(right / found for right, found, _ in relations if found)
    report("structure", precision, fmean(right / true for right, _, true in relations if true))
    print(f"gate: {len(passed)} of {located['found']} tables pass, and {sum(passed)} have every data cell right")


@benchmark.command()
@FOLDER
def candidates(folder: Path) -> None:
    """The published locator alone. A box is right if it overlaps a table, and a table found if boxes cover it."""
    hits: dict[str, tuple[list[bool], list[bool]]] = {"k-means": ([], []), "k-means, network and merge": ([], [])}
    for path, tables in labelled(folder):
        with path.open("rb") as file:
            for page in read_pages(file):
                true = [Box(*table["bbox"]) for table in tables if table["page"] == page.number]
                stages = (
                    [bounding_box(words) for words in find_fragments(page.words)],
                    merged_fragments(page, page.words),
                )
                for (right, found), upright in zip(hits.values(), stages, strict=True):
                    boxes = [box.transformed(page.to_display) for box in upright]
                    right += [any(box.overlap_share(table) > 0 for table in true) for box in boxes]
                    found += [sum(table.overlap_share(box) for box in boxes) >= 0.5 for table in true]
    for stage, (right, found) in hits.items():
        report(stage, fmean(right), fmean(found))


@benchmark.command()
@FOLDER
@click.option("--peer", required=True, help="The Python of an environment that has img2table.")
def speed(folder: Path, peer: str) -> None:
    """CPU time a page, as whole processes."""
    paths = [path for path, _ in labelled(folder)]
    pages = sum(len(pdfium.PdfDocument(path)) for path in paths)
    for name, command in (("pytheas", DISCOVER), ("img2table", [peer, "-c", PEER])):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([*command, *paths], stdout=subprocess.DEVNULL, check=True)
        print(f"{name}: {(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) / pages:.3f} s a page")


@benchmark.command()
@FOLDER
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
def scans(folder: Path, out: Path) -> None:
    """Write the documents as pictures, skewed and noisy, with their labels moved to match."""
    out.mkdir(parents=True, exist_ok=True)
    random, scale = np.random.default_rng(0), SCAN_DPI / 72
    for path, tables in labelled(folder):
        images = []
        for number, page in enumerate(pdfium.PdfDocument(path), 1):
            grey = np.asarray(page.render(scale, grayscale=True).to_pil())
            height, width = grey.shape
            turn = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(-MOST_SKEW, MOST_SKEW), 1)
            skewed = cv2.warpAffine(grey, turn, (width, height), borderValue=255)
            noisy = skewed + NOISE * random.standard_normal(grey.shape, np.float32)
            images.append(Image.fromarray(noisy.clip(0, 255).astype(np.uint8)))
            turn[:, 2] /= scale
            for table in tables:
                if table["page"] == number:
                    table["bbox"] = Box(*table["bbox"]).transformed(turn.T).edges
        first, *rest = images
        first.save(out / path.name, save_all=True, append_images=rest, resolution=SCAN_DPI, quality=JPEG_QUALITY)
        (out / path.name).with_suffix(".json").write_text(json.dumps({"tables": tables}))


def labelled(folder: Path) -> Iterator[tuple[Path, list[Table]]]:
    for path in sorted(folder.glob("*.pdf")):
        yield path, json.loads(path.with_suffix(".json").read_bytes())["tables"]


def report(name: str, precision: float, recall: float) -> None:
    print(f"{name}: precision {precision:.3f}, recall {recall:.3f}, F1 {2 / (1 / precision + 1 / recall):.3f}")


def overlap(one: Table, other: Table) -> float:
    """Intersection over union."""
    a, b = Box(*one["bbox"]), Box(*other["bbox"])
    shared = a.overlap_share(b) * a.width * a.height * (one["page"] == other["page"])
    return shared / (a.width * a.height + b.width * b.height - shared)


def paired(true: list[Table], found: list[Table]) -> list[tuple[Table, Table]]:
    pairs: list[tuple[Table, Table]] = []
    for one, other in sorted(((a, b) for a in true for b in found), key=lambda pair: -overlap(*pair)):
        if overlap(one, other) and not any(one is a or other is b for a, b in pairs):
            pairs.append((one, other))
    return pairs


def plain_cells(table: Table) -> list[list[str]]:
    return [[re.sub(r"\s", "", unicodedata.normalize("NFKC", cell)) for cell in row] for row in table["cells"]]


def neighbours(table: Table) -> Counter[tuple[int, str, str]]:
    """Each filled cell with the next filled cell along its row, and down its column."""
    rows = plain_cells(table)
    ways = enumerate((rows, zip_longest(*rows)))
    return Counter((way, *pair) for way, lines in ways for line in lines for pair in pairwise(filter(None, line)))


def has_right_data(table: Table, label: Table) -> bool:
    """Labels keep dot leaders and get the case of some letters wrong, so neither counts."""
    ours, theirs = (
        [[re.sub(r"\.{3,}$", "", cell).lower() for cell in row] for row in plain_cells(each)] for each in (table, label)
    )
    header = len(table["header"])
    data, true = ([row for row in rows if sum(map(bool, row)) > 1] for rows in (ours[header:], theirs))
    return data == true[-len(data) :] and len(true) - len(data) <= header


if __name__ == "__main__":
    benchmark()
