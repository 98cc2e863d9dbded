"""One ZIP of the database, the files and the models, which restores on either database."""

import json
import shutil
import warnings
import zipfile
import zlib
from collections.abc import Callable
from itertools import filterfalse
from pathlib import Path, PurePosixPath
from typing import Any

from django.apps import apps
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from annotations.accounts.models import User
from annotations.bulk import refresh_statistics
from annotations.errors import Refusal
from annotations.operations.tables import dump_table, load_table, snapshot, stored_models
from annotations.storage import stored_names

FORMAT = 1
MANIFEST = "titlelab-backup.json"
APP = "annotations"

Tell = Callable[[str], object]


def write_backup(*, path: Path, tell: Tell = str) -> dict[str, Any]:
    """Safe while the app runs. The archive appears only once it is whole. Returns its manifest."""
    if path.exists():
        raise Refusal(f"{path} exists already. Choose a new name.")
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise Refusal(
            "The database is empty or from an earlier release. Back it up with that release, or run `up` or `migrate` "
            "first."
        )
    partial = path.with_name(f"{path.name}.partial")
    partial.touch(mode=0o600)
    try:
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            # A file is whole before a row names it. Copying before the snapshot and again just after it starts
            # catches the files that are deleted, and those that are added, while the backup runs.
            tell("Copying files")
            _add_files(archive)
            with snapshot():
                _add_files(archive)
                tell("Copying the database")
                rows = {}
                for model in stored_models(apps):
                    with archive.open(f"tables/{model._meta.db_table}.jsonl", "w", force_zip64=True) as file:
                        rows[model._meta.db_table] = dump_table(model, file)
            ((_, migration),) = executor.loader.graph.leaf_nodes(APP)
            manifest = {"format": FORMAT, "migration": migration, "made_at": timezone.now().isoformat(), "rows": rows}
            archive.writestr(MANIFEST, json.dumps(manifest, indent=2))
        partial.rename(path)
    finally:
        partial.unlink(missing_ok=True)
    return manifest


def _add_files(archive: zipfile.ZipFile) -> None:
    """Add what the archive lacks, or caught half written. On restoring, the later of two entries wins."""
    copied = {entry.filename: entry.file_size for entry in archive.infolist()}
    for name in filterfalse(_is_unfinished_model, stored_names()):
        entry = zipfile.ZipInfo(f"files/{name}")  # uncompressed: pictures and weights do not shrink
        try:
            if entry.filename in copied and copied[entry.filename] == default_storage.size(name):
                continue
            with (
                warnings.catch_warnings(action="ignore"),  # of the second entry with one name
                default_storage.open(name) as stored,
                archive.open(entry, "w", force_zip64=True) as file,
            ):
                shutil.copyfileobj(stored, file, 2**20)
        except FileNotFoundError:  # deleted since it was listed
            continue


def _is_unfinished_model(name: str) -> bool:
    top, *rest = name.split("/")
    return top == "models" and (len(rest) != 2 or not rest[0].isalnum())


def restore_backup(*, path: Path, tell: Tell = str) -> dict[str, Any]:
    """Into an installation that has no accounts yet. A restore that fails can be run again."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _read_manifest(archive, path)
            if User._meta.db_table in connection.introspection.table_names() and User.objects.exists():
                raise Refusal("This installation is in use. Restore into a new TITLELAB_DATA and an empty database.")
            tell("Restoring files")
            _restore_files(archive)
            tell("Restoring the database")
            _restore_tables(archive, manifest)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError) as error:
        raise Refusal(f"{path} is damaged, or is not a titlelab backup ({error}).") from error
    call_command("migrate", verbosity=0)
    return manifest


def _read_manifest(archive: zipfile.ZipFile, path: Path) -> dict[str, Any]:
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT:
        raise Refusal(
            f"{path} has format {manifest['format']} and this release reads up to {FORMAT}: upgrade titlelab."
        )
    if (APP, manifest["migration"]) not in MigrationExecutor(connection).loader.graph.nodes:
        raise Refusal(
            f"{path} comes from a newer release, with the migration {manifest['migration']}: upgrade titlelab."
        )
    return manifest


def _restore_files(archive: zipfile.ZipFile) -> None:
    for entry in archive.infolist():
        top, *parts = PurePosixPath(entry.filename).parts
        if top == "files":
            if ".." in parts:
                raise ValueError(f"the path {entry.filename} leaves its folder")
            name = "/".join(parts)
            default_storage.delete(name)  # left by an earlier try
            with archive.open(entry) as file:
                default_storage.save(name, File(file))


def _restore_tables(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> None:
    """Load the rows into the tables as they were then. Later migrations bring them up to date."""
    then = (APP, manifest["migration"])
    call_command("migrate", *then, verbosity=0)
    models = stored_models(MigrationExecutor(connection).loader.project_state(then).apps)
    with transaction.atomic(), connection.cursor() as cursor:
        tables = [model._meta.db_table for model in models]
        for statement in connection.ops.sql_flush(no_style(), tables):  # idle workers announce themselves
            cursor.execute(statement)
        for model in models:
            with archive.open(f"tables/{model._meta.db_table}.jsonl") as file:
                load_table(model, file)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
    for model in models:
        refresh_statistics(model)
