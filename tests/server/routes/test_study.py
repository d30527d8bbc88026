import pytest

ANA = "/v1/learners/ana"
MEANINGS = {"perro": "dog", "gato": "cat", "coffee": "café", "casa": "house", "sol": "sun", "mar": "sea"}


def respond(client, question, response, id="r1", **more):
    return client.post(f"{ANA}/responses", json={"id": id, "question": question, "response": response, **more})


def right(question):
    meaning = MEANINGS[question["prompt"]["text"]]
    return {"true_false": question["claim"] == meaning, "self_graded": 3}.get(question["format"], meaning)


@pytest.mark.parametrize("kind", ["recall", "choice", "choice_none", "true_false", "self_graded"])
def test_a_question_is_asked_marked_and_logged_once(client, deck, kind):
    client.patch(f"{ANA}/settings", json={"formats": [kind]})
    question = client.get(f"{ANA}/next").json()["question"]
    assert (question["format"], question["answer"] is None) == (kind, kind != "self_graded")
    first, again = (respond(client, question, right(question)).json() for _ in range(2))
    assert first["feedback"]["verdict"] == "correct"
    assert first["next"]["item"] != question["item"]
    assert (first["repeated"], again["repeated"], again["today"]["answered"]) == (False, True, 1)
    assert [(row["format"], row["correct"]) for row in client.get(f"{ANA}/answers").json()["answers"]] == [(kind, True)]


def test_a_near_miss_comes_back_marked(client, deck):
    (card,) = client.get(f"{deck}/cards?search=coffee").json()["cards"]
    feedback = respond(client, {"item": card["item"], "format": "recall"}, "cafe").json()["feedback"]
    assert (feedback["verdict"], feedback["grade"]) == ("close", 2)
    assert feedback["typed"]["expected"] == [{"text": "caf", "differs": False}, {"text": "é", "differs": True}]


@pytest.mark.parametrize(
    "question",
    [
        {"format": "true_false", "claim": "dog"},
        {"format": "true_false", "options": ["True", "False"]},
        {"format": "recall", "options": ["cat", "dog"]},
    ],
)
def test_a_question_that_is_not_sent_back_whole_is_refused(client, deck, question):
    item = client.get(f"{ANA}/next").json()["question"]["item"]
    assert "send it as it came" in respond(client, {"item": item, **question}, 0).json()["error"]["message"]


def test_grading_needs_no_learner(client):
    assert client.post("/v1/grade", json={"response": "paris", "expected": "Paris"}).json()["verdict"] == "correct"


def test_the_day_ends_with_its_minutes_unless_extra_is_asked_for(client, deck):
    client.patch(f"{ANA}/settings", json={"minutes": 0.1})
    turn = respond(client, client.get(f"{ANA}/next").json()["question"], None, duration_ms=10_000).json()
    assert (turn["next"], turn["today"]["done"]) == (None, True)
    assert client.get(f"{ANA}/next?extra=true").json()["question"]


def test_a_forecast_follows_the_exam_in_the_learners_zone(client, deck):
    client.patch(f"{ANA}/settings", json={"zone": "Asia/Tokyo"})
    assert client.patch(deck, json={"exam": "2099-06-04T14:00"}).json()["exam"] == "2099-06-04T14:00:00+09:00"
    forecast = client.get(f"{ANA}/forecast?at=2099-06-01T03:00:00Z").json()
    assert [day["date"] for day in forecast["workload"]] == ["2099-06-01", "2099-06-02", "2099-06-03"]
    assert forecast["exams"][0]["if_kept"]["mean"] > forecast["exams"][0]["if_stopped"]["mean"]


@pytest.mark.parametrize("change", [{"zone": "Mars/Olympus"}, {"minuets": 5}, {"target": 90}, {"formats": []}])
def test_a_bad_setting_changes_nothing(client, change):
    assert client.patch(f"{ANA}/settings", json={"strict": True, **change}).status_code == 422
    assert client.get(f"{ANA}/settings").json()["strict"] is False


def test_a_practice_test_is_scored_and_handed_in_once(client, deck):
    questions = client.post(f"{deck}/papers", json={"size": 4, "seed": 1}).json()["questions"]
    replies = [{"id": f"t{n}", "question": q, "response": right(q) if n else None} for n, q in enumerate(questions)]
    for _ in range(2):
        result = client.post(f"{deck}/results", json=replies).json()
    assert (result["right"], result["score"]) == (3, 0.75)
    assert len(client.get(f"{ANA}/answers").json()["answers"]) == 4
