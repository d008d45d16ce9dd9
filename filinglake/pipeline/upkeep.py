"""Compacting tables, and deleting what no kept release needs."""

import re
from collections import defaultdict
from dataclasses import dataclass

from filinglake.index.backends import drop_unused
from filinglake.pipeline.plan import Plan
from filinglake.storage.delta import Query, Warehouse, sql_list, writer_for
from filinglake.storage.releases import Releases, TableVersion
from filinglake.storage.schemas import ALL_TABLES, EMBEDDINGS


@dataclass
class Vacuumed:
    releases_kept: list[int]
    releases_dropped: list[int]
    files_deleted: int


def compact(warehouse: Warehouse) -> int:
    """Merge small files; the rows stay the same. Returns how many files fewer there are."""
    results = [
        warehouse.handle(table).optimize.compact(
            max_concurrent_tasks=2, writer_properties=writer_for(table)
        )
        for table in ALL_TABLES.values()
    ]
    return sum(result["numFilesRemoved"] - result["numFilesAdded"] for result in results)


def drop_unused_vectors(plan: Plan, warehouse: Warehouse) -> None:
    """Those of the encoders that no release on record has."""
    releases = Releases(plan.files)
    encoders = filter(None, (releases.get(number).encoder for number in releases.numbers()))
    unused = f"model NOT IN {sql_list([plan.model, *(each['fingerprint'] for each in encoders)])}"
    found = Query(f"SELECT model FROM embeddings WHERE {unused} LIMIT 1")
    if warehouse.stream(found).read_all().num_rows:
        warehouse.handle(EMBEDDINGS).delete(unused, writer_properties=writer_for(EMBEDDINGS))


def vacuum(plan: Plan) -> Vacuumed:
    """Needs the writer lock: it takes every file that no kept version names for rubbish."""
    releases = Releases(plan.files)
    head = releases.head()
    recent = head.published[-plan.settings.build.keep_releases :]
    keep = {*recent, *head.pinned, *head.candidates.values()}
    dropped = [number for number in releases.numbers() if number not in keep]
    # The records go first, so that no release is ever on offer without its files.
    head.published = [number for number in head.published if number in keep]
    releases.save(head)
    for number in dropped:
        releases.forget(number)

    kept = [releases.get(number) for number in sorted(keep)]
    warehouse = Warehouse(plan.files)
    versions: dict[str, set[int]] = defaultdict(set)
    for tables in (warehouse.versions(), *(release.tables for release in kept)):
        for at in tables.values():
            versions[at.path].add(at.version)
    deleted = 0
    for path, numbers in versions.items():
        table = warehouse.handle_at(TableVersion(path=path, version=max(numbers)))
        table.update_incremental()
        deleted += len(
            table.vacuum(
                retention_hours=0,
                enforce_retention_duration=False,
                dry_run=False,
                full=True,
                keep_versions=sorted(numbers),
            )
        )
    for path in plan.files.list("candidates"):
        if "/".join(path.split("/")[:3]) not in versions:
            plan.files.delete(path)
            deleted += 1
    # A release's checks are filed under the release before it.
    oldest = max((number for number in dropped if number < min(recent)), default=0)
    for path in plan.files.list("data_docs"):
        if (found := re.match(r"data_docs/after-release-(\d+)/", path)) and int(found[1]) < oldest:
            plan.files.delete(path)
    drop_unused(plan.files, plan.settings.index, [release.index for release in kept])
    return Vacuumed(sorted(keep), dropped, deleted)
