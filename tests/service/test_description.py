import os
import subprocess
import sys
from pathlib import Path

import schemathesis

from tests.service.harness import files, ok

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
    "ignored_auth",
]
EXAMPLES = os.environ.get("FUZZ_EXAMPLES", "10")


def test_schemathesis_finds_no_failure_and_no_reply_outside_the_description(deployment):
    server = deployment.serve()
    ok(server.api.enrol("ana", 1), 201)
    done = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"),
            *("--header", f"Authorization: Bearer {server.api.key}", "--checks", ",".join(CHECKS)),
            *("--phases", "examples,coverage,fuzzing", "--max-examples", EXAMPLES, "--seed", "1"),
            *("--generation-database", "none", "--suppress-health-check", "all"),
            *("--request-timeout", "120"),
        ],
        cwd=deployment.folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    assert len(server.log("request")) > 500


def test_replies_to_real_images_are_as_described(server, api):
    schema = schemathesis.openapi.from_dict(ok(api("GET", "/openapi.json")))
    replies = {
        "/v1/enrol": api.enrol("ana", 1),
        "/v1/identify": api.identify(1, top=1),
        "/v1/verify": api.verify("ana", 2),
        "/v1/inspect": api("POST", "/v1/inspect", files=files(1)),
        "/v1/admin/export/{id}": api("GET", "/v1/admin/export/ana"),
    }
    for path, reply in replies.items():
        assert reply.is_success
        reply.request.read()
        schema[path][reply.request.method].validate_response(reply)
