from pathlib import Path

import pytest

from hardlogic.cli import main

from ..random_models import text_model


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text_model('age > 40 and job = "a" +20', "age is missing -10").save("m.json")

    def run(*arguments, table=None):
        if table is not None:
            Path("t.csv").write_bytes(table.encode())
        return main(list(arguments)), *capsys.readouterr()

    return run
