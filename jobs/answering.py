"""`filinglake ask --queries` as a job."""

import json
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import Field

from assets.resources import lake_from_environment
from filinglake.errors import FilinglakeError, UsageError
from filinglake.lake import Lake
from filinglake.sources.queries import read_queries


class QueriesConfig(dg.Config):
    queries: str = Field(description="A JSONL or CSV file with `_id` and `text`.")


@dg.op(description="Answers each query from the live release, as one line of JSON.")
def answer_queries(context: dg.OpExecutionContext, config: QueriesConfig) -> dg.Output[None]:
    location, choices = lake_from_environment()
    try:
        # At a fixed release, so that a build that publishes meanwhile doesn't split the answers.
        lake = Lake(location, choices, Lake(location, choices).release.number)
        lines = [_answered(lake, id, text) for _, id, text in read_queries(Path(config.queries))]
    except FilinglakeError as error:
        raise dg.Failure(str(error)) from error
    path = f"answers/{context.run.run_id}.jsonl"
    lake.files.write(path, "".join(f"{json.dumps(line)}\n" for line in lines).encode())
    metadata: dict[str, Any] = {
        "answers": dg.MetadataValue.path(lake.files.uri_of(path)),
        "release": lake.release.number,
        "questions": len(lines),
        "abstained": sum(bool(line.get("abstained")) for line in lines),
    }
    if refused := [line for line in lines if "error" in line]:
        first = f"{refused[0]['_id']}: {refused[0]['error']}"
        raise dg.Failure(f"{len(refused)} refused, such as {first}", metadata, allow_retries=False)
    return dg.Output(None, metadata=metadata)


def _answered(lake: Lake, id: object, text: str) -> dict[str, object]:
    try:
        return {"_id": id} | lake.ask(text).to_dict()
    except UsageError as error:
        return {"_id": id, "error": str(error)}


@dg.job(
    name="answer",
    description="Answers a file of queries into the lake's `answers` folder. It takes no lock.",
    resource_defs={"io_manager": dg.mem_io_manager},
)
def answering_job() -> None:
    answer_queries()
