"""The files of an experiment, for the page and the API alike."""

import json
from collections.abc import Iterable, Iterator

from django.http import Http404, StreamingHttpResponse

from annotations import exports
from annotations.bulk import in_chunks
from annotations.downloads import attachment, file_name
from annotations.errors import Refusal
from annotations.experiments import printout
from annotations.experiments.models import Experiment
from annotations.experiments.splitting import GROUPS
from annotations.publishing.ids import current_id_map

FILES = ("groups.csv", "results.csv", "results.xlsx", "results.json", "results.svg")

_CHUNK = 2000


def _groups(experiment: Experiment) -> Iterator[list[tuple[str, str, int]]]:
    """By the ad platform's ids where those are known, as the `experiment` command needs them."""
    members = experiment.members.order_by("pk").values_list("sku", "test", "unit").iterator(_CHUNK)
    id_map = current_id_map(experiment.catalogue)
    for chunk in in_chunks(members, _CHUNK):
        some = {sku: (GROUPS[test], unit) for sku, test, unit in chunk}
        known = list(id_map.ids.filter(sku__in=some).order_by("pk").values_list("value", "sku")) if id_map else []
        mapped = {sku for _, sku in known}
        yield [(key, *some[sku]) for key, sku in [*known, *((sku, sku) for sku in some if sku not in mapped)]]


def download(*, experiment: Experiment, name: str) -> StreamingHttpResponse:
    if name not in FILES:
        raise Http404(f"An experiment has no such file. It has: {', '.join(FILES)}.")
    results, ending = experiment.results, name.partition(".")[2]
    content: Iterable[bytes]
    if not experiment.balance:
        raise Refusal("The products have not been split yet.")
    if name == "groups.csv":
        content = exports.as_csv(exports.Table(["id", "group", "unit"], _groups(experiment)))
    elif not results:
        raise Refusal("There are no results until the reports of both periods are read.")
    elif ending == "json":
        content = [json.dumps(results, indent=2).encode()]
    elif ending == "svg":
        content = [printout.as_svg(results, experiment.name).encode()]
    else:
        content = (exports.as_csv if ending == "csv" else exports.as_xlsx)(printout.as_table(results))
    return attachment(content, file_name(experiment.name, name))
