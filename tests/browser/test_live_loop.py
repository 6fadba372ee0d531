"""The example assistant beside a real server, connected with nothing but what the Connect page says."""

import os
import subprocess
import sys
from pathlib import Path

import httpx2
from playwright.sync_api import expect

from services.core import team

EXAMPLE = Path(__file__).parents[2] / "examples" / "traced_assistant.py"
QUESTION, ANSWER = "How long is the warranty?", "The Aster kettle has a 24-month warranty."
CORRECTION = "It covers faults for 24 months."


def test_a_traced_answer_is_reopened_by_its_user_corrected_and_then_served(serve, visit, desk, model, ann, set_policy):
    set_policy(sample_rate=0)  # a spot check would hide the comment
    team.add(ann, "default", "app", "reviewer")
    token, address = team.create_token(ann, "default", "app"), serve()
    page = visit(address + "/connect?reviewer=ann")
    expect(page.get_by_text("No trace has arrived yet.")).to_be_visible()
    variables = page.locator("code", has_text="OTEL_EXPORTER_OTLP_ENDPOINT").inner_text()
    assert f'OTEL_EXPORTER_OTLP_ENDPOINT="{address}/' in variables

    model.says(ANSWER)
    own = {name: value for name, value in os.environ.items() if not name.startswith("OTEL_")}
    printed = subprocess.check_output(
        ["sh", "-ec", f'{variables}\nexec "$@"', "sh", sys.executable, EXAMPLE, QUESTION],
        env=own | {"TOKEN": token, "MODEL": "scripted", "NO_PROXY": "127.0.0.1"},
        text=True,
    )
    answer, trace_id = printed.splitlines()
    expect(page.get_by_text("The last trace became an item.")).to_be_visible()

    headers = {"Authorization": f"Bearer {token}"}
    with httpx2.Client(base_url=f"{address}/api/v1/projects/default", headers=headers, trust_env=False) as app:
        item = app.get(f"/items/{trace_id}").json()
        assert (item["question"], item["answer"]) == (QUESTION, answer)
        # Sending it again adds nothing, and waits for its check.
        (item,) = app.post("/items?wait=true", json={"id": trace_id, "answer": answer}).json()["items"]
        assert (item["state"], item["findings"][0]["evidence"][0]["source"]) == ("approved", "warranty.md")
        assert app.get("/answers", params={"question": QUESTION}).json() == {"answers": []}

        feedback = {"rating": "down", "comment": "It does not say what is covered.", "user": "mei"}
        assert app.post(f"/items/{trace_id}/feedback", json=feedback).json()["state"] == "in_review"

        page.get_by_role("link", name="Review").click()
        expect(page.get_by_text(feedback["comment"]).first).to_be_visible()
        assert desk(page).rule("e", "Control+a", *CORRECTION, "Control+Enter", "2", "0") == trace_id

        (served,) = app.get("/answers", params={"question": QUESTION}).json()["answers"]
        assert (served["id"], served["answer"], served["approved_by"]) == (trace_id, CORRECTION, "ann")
