import subprocess
import sys
from pathlib import Path

import click

from pytheas_core.cli.main import pytheas

ROOT = Path(__file__).parents[2]


def test_help_imports_nothing_heavy():
    check = (
        "import sys, pytheas_core.cli.main; print(*{'numpy', 'pyarrow', 'sqlalchemy', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout == "\n"


def commands(group, prefix="pytheas"):
    for name, command in group.commands.items():
        yield f"{prefix} {name}", command
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")


def test_every_command_and_option_is_documented():
    manual = (ROOT / "docs/command-line.md").read_text()
    for name, command in commands(pytheas):
        options = [each for each in command.params if isinstance(each, click.Option)]
        assert command.help
        assert all(each.help for each in options), name
        assert [word for word in (name, *(each.opts[0] for each in options)) if word not in manual] == []
