"""Read a table's columns from a CSVW metadata file or a Frictionless Table Schema."""

import json
from pathlib import Path
from typing import Any

from pytheas_core.model import ColumnType, safe_name

Json = dict[str, Any]

_INTEGERS = (
    "integer long int short byte year gYear nonNegativeInteger positiveInteger nonPositiveInteger negativeInteger"
)
# Any other type is text.
_TYPES: dict[str, ColumnType] = {
    **dict.fromkeys(_INTEGERS.split(), "integer"),
    **dict.fromkeys(("decimal", "number"), "decimal"),
    **dict.fromkeys(("double", "float"), "float"),
    **dict.fromkeys(("datetime", "dateTime"), "timestamp"),
    "dateTimeStamp": "timestamptz",
    "date": "date",
    "time": "time",
    "boolean": "boolean",
}


def read_table_schema(path: Path) -> dict[str, Json]:
    """The settings of each column, by name. Raises `ValueError` if the file is neither kind of schema."""
    try:
        document = json.loads(path.read_text("utf-8-sig"))
        (table,) = document.get("tables") or document.get("resources") or [document]
        schema = table.get("tableSchema") or table.get("schema") or table
        columns = [_of_field(each, schema) for each in schema.get("fields", ())] or [
            _of_column(each, schema) for each in schema["columns"] if not each.get("virtual")
        ]
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, LookupError, AttributeError, TypeError):
        raise ValueError(f"{path} must be JSON that describes one table, in CSVW or as a Table Schema") from None
    key = _listed(schema.get("primaryKey"))
    return {
        safe_name(name): {setting: value for setting, value in column.items() if value not in (None, [], "")}
        | ({"required": True, "not_null": True, "unique": len(key) == 1} if name in key else {})
        for name, column in columns
        # The columns that Pytheas adds are in the CSVW that it writes.
        if not name.startswith(("_", "%5F"))
    }


def _of_field(field: Json, schema: Json) -> tuple[str, Json]:
    rules = field.get("constraints", {})
    return field["name"], {
        "type": _TYPES.get(field.get("type", ""), "text"),
        "aliases": _listed(field.get("title")),
        "description": field.get("description"),
        "missing": _missing(field.get("missingValues", schema.get("missingValues"))),
        **dict.fromkeys(("required", "not_null"), rules.get("required")),
        **{name: rules.get(name) for name in ("unique", "pattern")},
        "min": rules.get("minimum"),
        "max": rules.get("maximum"),
        "values": rules.get("enum"),
    }


def _of_column(column: Json, schema: Json) -> tuple[str, Json]:
    datatype = column.get("datatype", "string")
    datatype = datatype if isinstance(datatype, dict) else {"base": datatype}
    type, titles = _TYPES.get(datatype.get("base", ""), "text"), _listed(column.get("titles"))
    return column.get("name") or titles[0], {
        "type": type,
        "aliases": titles,
        "description": " ".join(_listed(column.get("dc:description"))),
        "missing": _missing(column.get("null", schema.get("null"))),
        **dict.fromkeys(("required", "not_null"), column.get("required")),
        "pattern": datatype.get("format") if type == "text" else None,
        "min": datatype.get("minimum", datatype.get("minInclusive")),
        "max": datatype.get("maximum", datatype.get("maxInclusive")),
    }


def _missing(texts: object) -> list[str]:
    return list(filter(None, _listed(texts)))


def _listed(texts: object) -> list[str]:
    """Both formats allow one text in place of a list, and CSVW also texts by language."""
    if isinstance(texts, dict):
        texts = texts.get("@value") or texts.get("value") or list(texts.values())
    if isinstance(texts, list):
        return [text for each in texts for text in _listed(each)]
    return [texts] if isinstance(texts, str) else []
