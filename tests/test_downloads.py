import re

from drf_spectacular.generators import SchemaGenerator

from tests.cast import make_batch, rows


def test_no_route_refuses_the_type_that_its_schema_declares(admin, api_of):
    api, batch = api_of(admin), make_batch(rows(1))
    statuses = {
        path: api.get(re.sub(r"\{\w+\}", str(batch.pk), path), HTTP_ACCEPT=content_type).status_code
        for path, methods in SchemaGenerator().get_schema(public=True)["paths"].items()
        for content_type in methods.get("get", {}).get("responses", {}).get("200", {}).get("content", ())
        if content_type != "application/json"
    }
    assert statuses["/api/batches/{id}/problems-csv/"] == statuses["/api/batches/{id}/original/"] == 200
    assert set(statuses.values()) <= {200, 404}
