import pytest

from pytheas_core.facts import find_tuples, prose_of
from pytheas_core.settings import Relation
from pytheas_core.tables.interpret import interpret

DOWN = "Sample,Location,SiO2\nKV-1,Korvik,66.6\nKV-2,Korvik,65.9\nKV-3,Ulm,48.2\n"
ACROSS = "Location,Korvik,,Ulm\nSample,KV-1,KV-2,KV-3\nSiO2,66.6,65.9,48.2\nMgO,1.2,1.4,7.7\nCaO,3.1,3.3,9.8\n"
GROUPED = "Sample,SiO2,MgO\nKorvik,,\nKV-1,66.6,1.2\nKV-2,65.9,1.4\nUlm,,\nKV-3,48.2,7.7\n"
BOTH = {"KV-1": "gneiss", "KV-2": "gneiss", "KV-3": "basalt"}


@pytest.fixture
def tuples(tmp_path):
    def run(prose, table, **more):
        (path := tmp_path / "samples.csv").write_text(f'Major elements\n"{prose}"\n\n{table}')
        relation = Relation(name="rock", arguments={"sample": ["KV-*"], "rock": ["basalt", "gneiss"]}, **more)
        found = interpret(path)
        grid, (reading,) = found.grids[""], found.reading.tables
        return find_tuples(relation, grid, reading, prose_of(grid, reading, [reading]))

    return run


def pairs(found):
    assert len(found) == len({each.arguments["sample"] for each in found})
    return dict(each.arguments.values() for each in found)


@pytest.mark.parametrize("table", [DOWN, ACROSS, GROUPED])
def test_a_tuple_needs_both_the_table_and_the_prose(tuples, table):
    prose = "Korvik, which is cut into gneiss, lies north of the basalt at Ulm."
    assert tuples("Nothing is known of the rocks.", table) == []
    assert tuples(prose, table.replace("Korvik", "Aby").replace("Ulm", "Bro")) == []
    found = tuples(prose, table)
    assert pairs(found) == BOTH
    assert (found[0].through, found[0].quotes[-1]) == ("Korvik", prose)
    assert 0.85 < found[0].probability < 0.99


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("Korvik is gneiss, and Ulm is basalt.", BOTH),
        ("Korvik and Ulm are gneiss and basalt respectively.", BOTH),
        ("Gneiss crops out at Korvik, whereas Ulm has basalts.", BOTH | {"KV-1": "Gneiss", "KV-2": "Gneiss"}),
        ("Korvik is not gneiss. Ulm is basalt.", {"KV-3": "basalt"}),
        ("We sampled Ulm. It is basalt.", {"KV-3": "basalt"}),
        ("KV-2 is a basalt.", {"KV-2": "basalt"}),
    ],
)
def test_clauses(tuples, prose, expected):
    assert pairs(tuples(prose, DOWN)) == expected


def test_a_list_limits_what_may_join_them(tuples):
    assert pairs(tuples("Korvik is gneiss, and Ulm is basalt.", DOWN, through=["ulm"])) == {"KV-3": "basalt"}


def test_a_row_may_state_a_tuple_alone(tuples):
    (found,) = tuples("From the survey.", "Sample,Rock,SiO2\nKV-1,gneiss,66.6\nKV-2,shale,65.9\nKV-3,shale,48.2\n")
    assert (found.row, found.through, found.arguments) == (5, None, {"sample": "KV-1", "rock": "gneiss"})
