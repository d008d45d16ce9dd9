"""HTML filings printed to PDF by Chromium, offline, once."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.corpus import read_text

_OFFLINE = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
)
# The policy keeps the page from running scripts or loading anything.
_PREAMBLE = (
    '<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)


def printed(filing: Path) -> Path:
    """The filing as Chromium's print dialog saves it: Letter paper, default margins."""
    html = _PREAMBLE + read_text(filing)
    digest = hashlib.sha256(html.encode()).hexdigest()[:12]
    target = user_cache_path("filinglake") / "printed" / f"{filing.name.split('.')[0]}-{digest}.pdf"
    if target.exists():
        return target
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        sys.exit("Install Chromium: this benchmark prints HTML filings with it.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as name:
        folder = Path(name)
        (folder / "filing.html").write_text(html, encoding="utf-8")
        command = [
            chromium,
            "--headless",
            "--no-sandbox",  # Containers lack the user namespaces that the sandbox needs.
            "--disable-gpu",
            "--disable-pdf-tagging",
            "--no-pdf-header-footer",
            *_OFFLINE,
            f"--user-data-dir={folder / 'profile'}",
            f"--print-to-pdf={folder / 'filing.pdf'}",
            (folder / "filing.html").as_uri(),
        ]
        subprocess.run(command, check=True, capture_output=True, timeout=600)
        (folder / "filing.pdf").replace(target)
    return target
