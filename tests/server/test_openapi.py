import os

import pytest
from hypothesis import HealthCheck, Phase, given, settings

schemathesis = pytest.importorskip("schemathesis", reason="needs Schemathesis")

EXAMPLES = int(os.environ.get("EBBTIDE_API_EXAMPLES", "6"))
CHECKS = [
    schemathesis.checks.not_a_server_error,
    schemathesis.checks.status_code_conformance,
    schemathesis.checks.content_type_conformance,
    schemathesis.checks.response_schema_conformance,
]


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
def test_every_operation_keeps_to_its_description(listen, client, deck, mode):
    schema = schemathesis.openapi.from_url(f"{listen()}/openapi.json")
    backup, operations = client.get("/v1/learners/ana/backup").content, list(schema.get_all_operations())
    # Ids made up at random would find nothing, and so try little more than the 404.
    real = {"learner": "ana", "deck": deck.rpartition("/")[2]}

    def exercise(operation):
        @given(operation.as_strategy(generation_mode=mode))
        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        def call(case):
            case.path_parameters.update({name: real[name] for name in real.keys() & case.path_parameters.keys()})
            case.headers.pop("Authorization", None)
            case.call_and_validate(checks=CHECKS)

        call()

    assert len(operations) > 30
    for operation in (result.ok() for result in operations):
        if mode.is_positive or operation.body or operation.query:
            exercise(operation)
        if operation.method.upper() == "DELETE":
            client.post("/v1/learners/ana/backup?overwrite=true", content=backup)
