"""Pytheas as Dagster assets, checks, jobs and sensors."""

from pytheas_dagster.component import PytheasComponent
from pytheas_dagster.definitions import pytheas_definitions
from pytheas_dagster.resource import PytheasResource
from pytheas_dagster.translator import PytheasAsset, PytheasTranslator

__all__ = ["PytheasAsset", "PytheasComponent", "PytheasResource", "PytheasTranslator", "pytheas_definitions"]
