"""Filing data that the user gives, which wins over what the content says."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from filinglake.errors import UsageError
from filinglake.parsing.identity.forms import is_amendment
from filinglake.parsing.model import FilingData


def apply_overrides(filing: FilingData, overrides: Mapping[str, Any]) -> FilingData:
    """`overrides` holds fields of FilingData, as JSON values."""
    if not overrides:
        return filing
    values = asdict(filing)
    if unknown := sorted(overrides.keys() - values.keys()):
        raise UsageError(f"{unknown[0]} is not filing data. Use one of: {', '.join(values)}.")
    if form := overrides.get("form"):
        values["amendment"] = is_amendment(str(form))
    try:
        result = _adapter().validate_python({**values, **overrides})
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(f"The given {fault['loc'][0]} is wrong: {fault['msg']}.") from error
    if result.cik and result.cik not in result.ciks:
        result.ciks.insert(0, result.cik)
    return result


@cache
def _adapter() -> TypeAdapter[FilingData]:
    return TypeAdapter(FilingData)
