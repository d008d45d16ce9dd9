import re
import subprocess
import sys

import pytest

CHECKS = (
    "not_a_server_error,status_code_conformance,"
    "content_type_conformance,response_schema_conformance"
)


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(server, ids, tmp_path):
    # Random ids would all end at "no such filing", so real ones are mixed in.
    (tmp_path / "schemathesis.toml").write_text(f"""
        [dictionaries.filings]
        values = {[ids["wormwood.htm"], ids["bundle.txt"], ids["quillhaven_2024_10k.pdf"]]}
        [dictionaries.numbers]
        values = [0, 1, 1, 1, 2]
        [parameters]
        "path.filing_id" = {{ dictionary = "filings", probability = 0.8 }}
        "path.sequence" = {{ dictionary = "numbers", probability = 0.8 }}
        "path.page" = {{ dictionary = "numbers", probability = 0.8 }}
        "path.number" = {{ dictionary = "numbers", probability = 0.8 }}
    """)
    options = f"--checks={CHECKS} --phases=examples,coverage,fuzzing --max-examples=20 --seed=1"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server}/openapi.json"]
    run = subprocess.run(
        [*command, *options.split(), "--request-timeout=120", "--suppress-health-check=all"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-8000:] + run.stderr
    assert re.search(r"Selected: (\d+)/\1\s+Tested: \1\b", run.stdout)
