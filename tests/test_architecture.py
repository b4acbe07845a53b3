"""Rules for the source that import-linter cannot express. Its contracts are in pyproject.toml."""

import ast
from collections import Counter, defaultdict
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ("pytheas_core", "pytheas_dagster", "pytheas_airflow")
MAX_MODULES_IN_A_FOLDER = 13


@pytest.fixture(scope="module")
def modules():
    """The syntax tree of each module in the wheels, by its path in the repository."""
    paths = sorted(path for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
    assert paths
    return {path.relative_to(ROOT): ast.parse(path.read_text(encoding="utf-8")) for path in paths}


def public_definitions(parent, owners=()):
    """Yield each public class, function and method, with the names of the classes around it."""
    for node in ast.iter_child_nodes(parent):
        if not isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield from public_definitions(node, owners)
        elif not node.name.startswith("_"):
            yield node, owners
            if isinstance(node, ast.ClassDef):
                yield from public_definitions(node, (*owners, node.name))


def class_at(path, names):
    return reduce(getattr, names, import_module(".".join(path.with_suffix("").parts).removesuffix(".__init__")))


def protocols_in(modules):
    return [
        class_at(path, [node.name])
        for path, tree in modules.items()
        for node in tree.body
        if isinstance(node, ast.ClassDef) and any(ast.unparse(base).startswith("Protocol") for base in node.bases)
    ]


def is_documented_above(owner, name, protocols):
    """Return whether a base class documents the method, or a protocol whose methods the class all has."""
    implemented = [
        protocol
        for protocol in protocols
        if all(hasattr(owner, method) for method in vars(protocol) if not method.startswith("_"))
    ]
    return any(vars(base)[name].__doc__ for base in (*owner.__mro__[1:], *implemented) if name in vars(base))


def is_overload(node):
    return any(ast.unparse(decorator) == "overload" for decorator in node.decorator_list)


def test_no_class_name_is_defined_twice(modules):
    places = defaultdict(list)
    for path, tree in modules.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(str(path))
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}


def test_every_public_definition_has_a_docstring(modules):
    protocols = protocols_in(modules)
    missing = [str(path) for path, tree in modules.items() if not ast.get_docstring(tree)]
    missing += [
        f"{path}: {'.'.join((*owners, node.name))}"
        for path, tree in modules.items()
        for node, owners in public_definitions(tree)
        if not (ast.get_docstring(node) or is_overload(node))
        if not (owners and is_documented_above(class_at(path, owners), node.name, protocols))
    ]
    assert missing == []


def test_no_folder_has_too_many_modules(modules):
    counts = Counter(str(path.parent) for path in modules if path.name != "__init__.py")
    assert {folder: count for folder, count in counts.items() if count > MAX_MODULES_IN_A_FOLDER} == {}
