"""released/ holds a backup from each earlier schema, written by that release. Never rewrite one.

A restore loads the rows into the tables of that release, and then migrates them as an upgrade would.
"""

import json
import subprocess
import zipfile
from pathlib import Path

import pytest

from benchmarks.harness import MANAGE, installation

ARCHIVES = sorted(Path(__file__).with_name("released").glob("*.zip"))
CARRY_ON = """
from annotations.publishing.proposals import Review
from annotations.reports.tally import Tally
from annotations.studies.exclusion import set_excluded, settle_seats
from annotations.studies.models import Study
from tests.studies.invariants import check_counts

study = Study.objects.get()
settle_seats()
check_counts(study)
print([(each.summary.good, each.summary.same, each.summary.bad) for each in Tally(study).comparisons.values()])
print(Review(study.candidate, study).counts())
set_excluded(seat=study.seats.get(excluded=True), excluded=False)
check_counts(study)
"""


def rows_of(archive, name):
    columns, *rows = map(json.loads, archive.read(name).splitlines())
    return [dict(zip(columns, row, strict=True)) for row in rows]


@pytest.mark.database
@pytest.mark.parametrize("postgres", [False, pytest.param(True, marks=pytest.mark.postgres)])
@pytest.mark.parametrize("path", ARCHIVES, ids=lambda path: path.stem)
def test_what_an_earlier_release_stored_comes_back_whole(path, postgres, tmp_path):
    with installation(postgres=postgres) as environment:

        def manage(*arguments):
            return subprocess.check_output([*MANAGE, *arguments], env=environment, text=True)

        if postgres:
            manage("migrate")  # as Compose does before anything else
        manage("restore", path)
        manage("backup", tmp_path / "now.zip")
        printed = manage("shell", "-v0", "-c", CARRY_ON)
    assert printed.splitlines() == ["[(7, 3, 1), (7, 2, 1)]", "{'waiting': 1, 'approved': 6, 'rejected': 1}"]

    then, now = zipfile.ZipFile(path), zipfile.ZipFile(tmp_path / "now.zip")
    for name in then.namelist():
        if name.startswith("files/"):
            assert now.read(name) == then.read(name)
        elif name.startswith("tables/"):
            for old, new in zip(rows_of(then, name), rows_of(now, name), strict=True):
                assert old.items() <= new.items(), name
