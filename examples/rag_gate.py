"""A RAG application that shows an answer only once Proofdesk has passed it, or a reviewer has.

PROOFDESK_TOKEN=... python examples/rag_gate.py http://127.0.0.1:8501
"""

import json
import os
import sys
import time
from typing import Any
from urllib.parse import quote
from urllib.request import Request, urlopen


def call(path: str, body: object = None) -> Any:
    headers = {"Authorization": f"Bearer {os.environ['PROOFDESK_TOKEN']}", "Content-Type": "application/json"}
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(f"{sys.argv[1]}/api/v1/projects/default{path}", data, headers)) as reply:
        return json.load(reply)


# Your retriever and your model would give these two.
passages = [{"source": "warranty.pdf", "page": 2, "text": "The kettle has a 24-month warranty."}]
draft = "The kettle has a 36-month warranty."

submission = {"id": "chat-1", "question": "How long is the warranty?", "answer": draft, "contexts": passages}
[item] = call("/items?wait=true", submission)["items"]
while item["state"] in ("pending", "in_review", "waiting_for_evidence"):
    print("Waiting for a reviewer:", *item["reasons"][:1], file=sys.stderr)
    time.sleep(2)  # a webhook would save this polling
    item = call(f"/items/{quote(item['id'], safe='')}")

print(item["answer"] if item["state"] == "approved" else "Sorry, I cannot confirm that.")
