"""What an admin of the shop in benchmarks/shop.py opens and sends. Needs Django to be set up."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from annotations.experiments.downloads import FILES as EXPERIMENT_FILES
from annotations.publishing import history
from annotations.publishing.files import FILES as RELEASE_FILES
from annotations.publishing.proposals import ONLY, STATES
from annotations.reports.breakdowns import dimensions
from annotations.reports.browser import VIEWS
from annotations.reports.downloads import FILES as STUDY_FILES
from annotations.studies.models import Study
from benchmarks.routes import urls_around
from benchmarks.shop import first_card, things_of


def pages_of(study: Study) -> Iterator[str]:
    """Every route, and then filters, searches that find little or nothing, and late pages."""
    things, size = things_of(study), study.pair_count
    yield from urls_around(first_card(study), **things)
    own, run, batch = f"/studies/{study.pk}", f"/runs/{study.candidate_id}", f"/batches/{study.batch_id}"
    late = study.batch.products.order_by("-pk")[size // 10]
    yield from (f"{run}/review/?state={state}&only={only}" for state, only in product(STATES, ONLY))
    for query in (f"after={late.pk}", f"search={late.sku}", "search=nothing", "confidence=0.9"):
        yield f"{run}/review/?{query}"
    yield from (f"{run}/?page={size // 50}", f"{run}/?kept", f"{batch}/?q=nothing", f"{batch}/?after={late.pk}")
    yield from (f"{own}/design/?{query}" for query in (f"page={size // 20}", "q=nothing", "marked"))
    yield from (f"/api{path}/?page={size // 100}" for path in (f"{own}/design", f"{run}/rewrites", f"{batch}/products"))
    yield from (f"{own}/report/breakdown/?by={by}" for by in dimensions(study))
    yield from (f"{own}/report/pairs/?view={view}&page=9" for view in VIEWS)
    for query in (*(f"view={view}" for view in history.VIEWS), "search=nothing"):
        yield f"/publish/{things['publish'].pk}/decisions/?{query}"
    yield from (f"{own}/exports/{name}" for name in STUDY_FILES if not name.endswith("xlsx"))
    yield from (f"/releases/{things['releases'].pk}/files/{name}" for name in RELEASE_FILES)
    yield from (f"/experiments/{things['experiments'].pk}/files/{name}" for name in EXPERIMENT_FILES)


def forms_of(study: Study) -> list[tuple[str, str, str, dict[str, Any]]]:
    """Each change of state with its name, method, path and fields. Through the API, where a refusal is plain to see."""
    things, rater = things_of(study), first_card(study).seat.rater_id
    own, run = f"/api/studies/{study.pk}", f"/api/runs/{study.candidate_id}"
    catalogue, experiment = {"catalogue": things["publish"].pk}, f"/api/experiments/{things['experiments'].pk}"
    posts: dict[str, tuple[str, dict[str, Any]]] = {
        "approve one": (f"{run}/review/one/", {"id": "sku-7", "action": "approve"}),
        "reject one on the page": (f"/runs/{study.candidate_id}/review/one/", {"id": "sku-7", "action": "reject"}),
        "approve in bulk": (f"{run}/review/many/", {"action": "approve"}),
        "publish": ("/api/releases/", catalogue | {"name": "Again"}),
        "create an experiment": ("/api/experiments/", catalogue | {"name": "Another"}),
        "start a period": (f"{experiment}/move/", {"to": "first"}),
        "end the experiment": (f"{experiment}/move/", {"to": "ended"}),
        "restore a release": (f"/api/releases/{things['releases'].pk}/restore/", {}),
        "start a run": ("/api/runs/", {"batch": study.batch_id, "method": "rules"}),
        "retrain": ("/api/retrainings/", {"study": study.pk}),
        "invite": (f"{own}/invite/", {"names": "Another rater"}),
        "exclude a rater": (f"{own}/exclude/", {"rater": rater, "excluded": True}),
        "count them again": (f"{own}/exclude/", {"rater": rater, "excluded": False}),
        "pause": (f"{own}/pause/", {}),
        "close": (f"{own}/close/", {}),
        "create a study": ("/api/studies/", {"candidate": study.candidate_id}),
    }
    deletions = {"delete the experiment": f"{experiment}/", "delete the study": f"{own}/?confirm={study.name}"}
    return [(name, "POST", *sent) for name, sent in posts.items()] + [
        (name, "DELETE", path, {}) for name, path in deletions.items()
    ]
