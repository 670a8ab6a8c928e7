"""One self-contained HTML page. It needs the `report` extra."""
