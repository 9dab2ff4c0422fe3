"""The OpenAPI page, and schemathesis's requests from its schema."""

import json
import subprocess
import sys

import pytest

# A view can fit the schema and still be impossible, so not every request that fits is accepted. And the
# server takes more than the schema says, such as nulls and any letter case.
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.mark.parametrize(
    ("phases", "examples"),
    [("examples,fuzzing", 60), pytest.param("examples,coverage,fuzzing", 500, marks=pytest.mark.slow)],
)
def test_schemathesis_finds_no_fault(url, client, question, tmp_path, phases, examples):
    client.post("/v1/act", json=question)  # anything that must compile does so here
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json", "--checks", CHECKS]
    command += ["--phases", phases, "--max-examples", str(examples), "--seed", "1", "--mode", "all"]
    command += ["--suppress-health-check", "all", "--request-timeout", "120", "--no-color"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    print(done.stdout)
    assert done.returncode == 0, done.stderr


def test_the_page_gets_a_first_bid_with_no_network(page, url):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(url, timeout=120_000)
    page.click("#operations-default-act button.execute", timeout=120_000)
    reply = page.inner_text("#operations-default-act .live-responses-table pre", timeout=120_000)
    assert json.loads(reply)["action"].startswith(("pass", "bid "))
    assert all(address.startswith((url, "data:", "blob:")) for address in fetched)


def test_the_schema_describes_both_games_views(client):
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    choices = schemas["ActRequest"]["properties"]["view"]["anyOf"]
    views = [choice["$ref"].rpartition("/")[2] for choice in choices if "$ref" in choice]
    assert [schemas[view]["required"] for view in views] == [["prize"], ["players"]]
