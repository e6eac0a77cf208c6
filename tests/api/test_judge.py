from tests.support.service import client_with, refusal

GHOSTS = "5 5 2\n#####\n#A#B#\n#   #\n#b#a#\n#####\n5 1 2\naB Ab\n0 0 0\n"


def test_ghost_answers(client):
    reply = client.post(
        "/v1/judge/ghost", data=GHOSTS, content_type="application/x-www-form-urlencoded"
    )
    assert (reply.mimetype, reply.text) == ("text/plain", "7\n-1\n")


def test_body_headers_give_the_height_first(client):
    assert client.post("/v1/judge/body", data="1 3\nD.Q\n1 3\nDOQ").text == "2\nImpossible\n"


def test_a_case_without_proof_is_an_error_that_names_it():
    rows = ["D" + "." * 999, *["." * 1000] * 998, "." * 999 + "Q"]
    text = "\n".join(["1 2", "DQ", "1000 1000", *rows])
    report = refusal(client_with(solve_memory_mb=1).post("/v1/judge/body", data=text))
    assert (report["code"], report["detail"][:20]) == ("not_proven", "case 2 is not proven")


def test_the_number_of_cases_is_bounded():
    reply = client_with(max_batch=1).post("/v1/judge/ghost", data=GHOSTS)
    assert refusal(reply)["code"] == "over_limit"
