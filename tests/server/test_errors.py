def test_a_remedy_leaves_out_the_options_that_the_api_lacks(client):
    row = {"id": "1", "item": "perro", "time": "01/02/2025", "correct": True}
    message = client.post("/v1/learners/ana/answers", json=[row]).json()["error"]["message"]
    assert message.endswith("could be day-first or month-first; write it like 2025-02-13")


def test_a_notice_names_the_query_parameter_that_decides(client):
    (notice,) = client.post("/v1/preview", content="term\tdefinition\nuno\tone").json()["notices"]
    assert "`header=False`" in notice
    assert client.post("/v1/preview?header=False", content="term\tdefinition\nuno\tone").json()["total"] == 2
