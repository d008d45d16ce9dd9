"""Whether two lakes hold the same."""

from filinglake.storage.schemas import ALL_TABLES

_CLOCK_READINGS = {"added", "removed"}


def assert_same_tables(lake, expected):
    """Every row and value, vectors included, whatever their order in the files."""
    for table in ALL_TABLES.values():
        columns = [name for name in table.columns if name not in _CLOCK_READINGS]
        order = [(name, "ascending") for name in table.key]
        found, wanted = (
            each.table(table.name, columns).sort_by(order) for each in (lake, expected)
        )
        assert found.num_rows == wanted.num_rows, table.name
        for name in columns:
            assert found[name].equals(wanted[name]), f"{table.name}.{name}"
    assert lake.release.counts == expected.release.counts
