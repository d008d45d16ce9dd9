"""What a name such as `ACME_2023Q2_10Q.pdf` hints at. It is the last resort."""

import re

from filinglake.parsing.identity.forms import known_form
from filinglake.parsing.model import FilingData

_FORM = re.compile(
    r"(?<![a-z0-9])(10-?[kq](?:-?a)?|[86]-?k|[24]0-?f|def ?14a|earnings(?:[ _-]?call)?|transcript"
    r"|annual[ _-]?report)(?![a-z0-9])",
    re.I,
)
# A year inside a date is a calendar year, and says nothing of the fiscal one.
_PERIOD = re.compile(
    r"(?<![a-z0-9])(?:(q[1-4])[ _-]?)?(?:fy)?((?:19|20)\d\d)(?:[ _-]?(q[1-4]))?(?![a-z0-9]|-\d\d-)",
    re.I,
)
_LONGEST_NAME = 255


def read_file_name(name: str) -> FilingData:
    """Only a name that holds both a form and a year is taken to mean anything."""
    form, period = _FORM.search(name, 0, _LONGEST_NAME), _PERIOD.search(name, 0, _LONGEST_NAME)
    if not (form and period):
        return FilingData()
    company = " ".join(re.split(r"[\s_-]+", name[: min(form.start(), period.start())])).strip()
    quarter = period[1] or period[3]
    return FilingData(
        company=company if any(map(str.isalpha, company)) else None,
        form=known_form(form[1]),
        fiscal_year=int(period[2]),
        fiscal_period=quarter.upper() if quarter else None,
    )
