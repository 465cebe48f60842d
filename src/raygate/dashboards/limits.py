"""What stops an evaluation: the stated limits, and the two ways in which one panel can have no answer."""

from raygate.verdicts.errors import BadInput

FILE_BYTES = 20_000_000
NESTING = 100
PANELS = 2_000
QUERIES = 10_000
"""Both after repeats."""
TABLE_ROWS = 200_000
TABLE_CELLS = 5_000_000
QUERY_BYTES = 1_000_000
"""After variables are filled in."""
REGEX_SECONDS = 1.0


class NotEvaluated(Exception):
    """Grafana may well show this panel, but we cannot tell what it would hold."""


class PanelError(Exception):
    """Grafana would show an error in place of this panel."""


def check_table_size(rows: int, columns: int) -> None:
    """Called with the size that a table would have, before it is built."""
    if rows > TABLE_ROWS or rows * columns > TABLE_CELLS:
        raise BadInput(
            f"it would give {rows:,} rows of {columns:,} columns, and the limit is {TABLE_ROWS:,} rows or "
            f"{TABLE_CELLS:,} cells; shorten the time range, narrow the variables or use instant queries"
        )
