"""Compacting tables, and deleting what no kept release needs."""

from collections import defaultdict
from dataclasses import dataclass

from filinglake.index.backends import drop_unused
from filinglake.pipeline.plan import Plan
from filinglake.storage.delta import WRITER, Warehouse
from filinglake.storage.releases import Releases, TableVersion
from filinglake.storage.schemas import ALL_TABLES


@dataclass
class Vacuumed:
    releases_kept: list[int]
    releases_dropped: list[int]
    files_deleted: int


def compact(warehouse: Warehouse) -> int:
    """Merge small files; the rows stay the same. Returns how many files fewer there are."""
    results = [
        warehouse.handle(table).optimize.compact(max_concurrent_tasks=2, writer_properties=WRITER)
        for table in ALL_TABLES.values()
    ]
    return sum(result["numFilesRemoved"] - result["numFilesAdded"] for result in results)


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
    drop_unused(plan.files, plan.settings.index, [release.index for release in kept])
    return Vacuumed(sorted(keep), dropped, deleted)
