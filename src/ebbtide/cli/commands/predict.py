"""`ebbtide predict`."""

from typing import Annotated

import typer

from ebbtide.cli.console import print_rows, warn
from ebbtide.cli.log_options import Columns, DateOrder, Timezone, read_options
from ebbtide.cli.options import Json, LogPath, ModelName, TableOutput, open_log


def command(
    log: LogPath,
    model: ModelName = None,
    lead: Annotated[
        str | None, typer.Option(metavar="SPAN", help="Use only rows at least this much older, as in 12h.")
    ] = None,
    output: TableOutput = None,
    json: Json = False,
    column: Columns = None,
    timezone: Timezone = "UTC",
    date_order: DateOrder = None,
) -> None:
    """Add to every row `p`, the chance of a right answer given only earlier rows."""
    import polars as pl

    from ebbtide import api
    from ebbtide.log.writer import check_output, write_table
    from ebbtide.models.files import load_model

    chosen, output = load_model(model), output and check_output(output)
    checked = open_log(log, read_options(column, timezone, date_order), output)
    rows = checked.original
    if "p" in rows.columns:
        older = "p_old"
        while older in rows.columns:
            older += "_old"
        warn(f'The log has a column "p" already; it is kept as "{older}".')
        rows = rows.rename({"p": older})
    rows = rows.with_columns(pl.Series("p", api.predict(checked, chosen, lead=lead or 0), nan_to_null=True))
    if output:
        write_table(rows, output)
        warn(f"Wrote {rows.height:,} rows to {output}")
    if json or not output:
        print_rows(rows, ".json" if json else ".csv")
