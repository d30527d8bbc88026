"""A statement that runs for every answer, and so is compiled ahead rather than looked up each time."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any

from sqlalchemy import ClauseElement, Connection
from sqlalchemy.dialects.postgresql import psycopg
from sqlalchemy.dialects.sqlite import pysqlite

_DRIVERS = (pysqlite, "qmark"), (psycopg, "format")


class Prepared:
    """SQL for each kind of database. Its values reach the driver as they are, so they must be of plain types."""

    def __init__(self, statement: ClauseElement) -> None:
        self._ready = {}
        for driver, style in _DRIVERS:
            dialect = driver.dialect(paramstyle=style)
            compiled: Any = statement.compile(dialect=dialect)
            self._ready[dialect.name] = str(compiled), itemgetter(*compiled.positiontup)

    def execute(self, connection: Connection, values: Mapping[str, Any]) -> None:
        """Run it with a value for each parameter's name."""
        sql, in_order = self._ready[connection.dialect.name]
        connection.exec_driver_sql(sql, in_order(values))
