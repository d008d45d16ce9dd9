"""`python -m filinglake_app` is the `filinglake` command."""

from filinglake_app.cli import run

if __name__ == "__main__":
    run()
